// Whether a command may touch the files that it names, and those that it comes across.
import { isWithin, pathWithin } from '../../base/paths.ts';
import { filesIn, type Operand, operandsOf, type SimpleCommand, searchedBy } from './command-paths.ts';
import { gitOutputOf } from './git-output.ts';
import { judgeFile } from './judge-file.ts';
import { changesFolders, onlyReads, riskyFlags } from './programs.ts';
import { spelledOut } from './rule-forms.ts';
import { restriction, type Situation } from './rule-matching.ts';
import { ALLOW, ask, type Ruling, strictest } from './ruling.ts';

function shown({ root }: Situation, real: string): string {
  return pathWithin(root, real) ?? real;
}

/** The strictest ruling on files that the command does not name, with words that say which file it is about. */
function judgeUnnamed(
  files: string[],
  judge: (real: string) => Ruling | undefined,
  because: (real: string) => string,
): Ruling {
  let asked: Ruling | undefined;
  for (const real of files) {
    const ruling = judge(real);
    if (ruling?.action === 'deny') return { action: 'deny', reason: `${because(real)} ${ruling.reason}` };
    if (ruling?.action === 'ask') asked ??= ask(`${because(real)} ${ruling.reason}`);
  }
  return asked ?? ALLOW;
}

function unknown({ mode, confined }: Situation, reason: string): Ruling {
  return mode === 'auto' || confined ? ALLOW : ask(reason);
}

async function judgeGitOutput(situation: Situation, { words, cwds }: SimpleCommand): Promise<Ruling> {
  const rulings: Ruling[] = [];
  for (const cwd of cwds) {
    const { files, token } = await gitOutputOf(situation, words, cwd);
    if (token && situation.mode !== 'auto') rulings.push(ask('A remote’s address holds a password or token.'));
    if (!files) rulings.push(unknown(situation, 'Git could not say which files it would show.'));
    // A project can be one folder of a repository, whose other files git shows too.
    const judge = (real: string): Ruling => judgeFile(situation, { use: 'read', real, granted: real });
    const because = (real: string): string =>
      `It would show ${shown(situation, real)}, unless it names other paths or ends in -- ':!${shown(situation, real)}'.`;
    rulings.push(judgeUnnamed(files ?? [], judge, because));
  }
  return strictest(rulings);
}

async function judgeContents(situation: Situation, commands: string[][], operands: Operand[]): Promise<Ruling> {
  const { mode, confined, rules, gitControls = [] } = situation;
  if (!commands.some(changesFolders)) return ALLOW;
  const folders = operands.map(({ real }) => real);
  const control = gitControls.find((path) => folders.some((folder) => folder !== path && isWithin(folder, path)));
  const hooks =
    control && mode !== 'auto' && !confined
      ? ask(`It would change ${shown(situation, control)}, which controls what git runs.`)
      : ALLOW;
  if (!rules.map(spelledOut).some(({ action, path }) => action !== 'allow' && path)) return hooks;
  const { files, whole } = await filesIn(folders);
  const judge = (real: string): Ruling =>
    strictest(
      (['read', 'write'] as const).map(
        (use) => restriction(situation, { file: { paths: [real], use }, commands }) ?? ALLOW,
      ),
    );
  return strictest([
    hooks,
    judgeUnnamed(files, judge, (real) => `It would change ${shown(situation, real)}.`),
    whole ? ALLOW : unknown(situation, 'It changes too many files to check.'),
  ]);
}

async function judgeSearch(situation: Situation, { words, cwds }: SimpleCommand, operands: Operand[]): Promise<Ruling> {
  if (situation.mode === 'auto' || situation.confined) return ALLOW;
  const searched = await searchedBy(words, operands, cwds);
  const guarded = searched?.find((real) => judgeFile(situation, { use: 'read', real }).action !== 'allow');
  if (searched && !guarded) return ALLOW;
  return ask(
    guarded ? `The search would read ${guarded}, which is protected.` : 'It searches too many files to check.',
  );
}

export async function judgeOperands(situation: Situation, command: SimpleCommand): Promise<Ruling> {
  const { words, readings: commands, cwds } = command;
  const writes = !onlyReads(words) || riskyFlags(words).length > 0;
  const fromHistory = words[0] === 'git' && (words[1] !== 'grep' || words.includes('--'));
  const operands = operandsOf(words, cwds, situation.home, writes || fromHistory);
  // That a command is allowed covers what it changes in the project, so only the guarded places are left to ask for.
  const editing = { ...situation, mode: situation.mode === 'ask' ? 'edits' : situation.mode } as const;
  const named = strictest([
    ...operands.map((operand) => judgeFile(situation, { use: 'read', commands, ...operand })),
    ...(writes ? operands.map((operand) => judgeFile(editing, { use: 'write', commands, ...operand })) : []),
  ]);
  if (named.action === 'deny') return named;
  return strictest([
    named,
    await judgeGitOutput(situation, command),
    await judgeContents(situation, commands, operands),
    named.action === 'allow' ? await judgeSearch(situation, command, operands) : ALLOW,
  ]);
}
