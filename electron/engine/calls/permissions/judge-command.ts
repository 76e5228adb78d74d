import type { Parser } from 'web-tree-sitter';
import { absolutePath, realPath } from '../../base/paths.ts';
import { bashParser } from './bash-parser.ts';
import { expandWords, operandsOf, searchedBy } from './command-paths.ts';
import { discardsWork } from './discarding-git.ts';
import { judgeFile } from './judge-file.ts';
import { onlyReads, programName, riskyFlags, runsAnything, usualPrefix, withoutGitOptions } from './programs.ts';
import { restriction, rulesFor, ruleWords, type Situation } from './rule-matching.ts';
import { ALLOW, ask, type Ruling, strictest } from './ruling.ts';
import { parseShellLine, type Word } from './shell-line.ts';

const MAX_NESTING = 3;
const MAX_FOLDERS = 16;

function wraps(words: string[]): boolean {
  return runsAnything(programName(words[0])) || words.some((word) => /^-(exec|ok)/.test(word));
}

/** The words that may be command lines of their own, as the string after `sh -c` is. */
function scriptsIn(words: string[], depth: number): string[] {
  return wraps(words) && depth < MAX_NESTING ? words.filter((word) => /[\s;&|]/.test(word)) : [];
}

/** Every command that these words could start, through wrappers such as `sudo` and through scripts. */
function readingsOf(parser: Parser, words: string[], depth: number): string[][] {
  const tails = wraps(words) ? words.slice(0, 100).map((_, at) => words.slice(at)) : [words];
  return [
    ...tails.flatMap(([first, ...rest]) => [[first ?? '', ...rest], withoutGitOptions([programName(first), ...rest])]),
    ...scriptsIn(words, depth)
      .flatMap((script) => parseShellLine(parser, script).commands)
      .flatMap((inner) =>
        readingsOf(
          parser,
          inner.map(({ text }) => text),
          depth + 1,
        ),
      ),
  ];
}

/** A prefix vouches for neither a risky flag that it does not name, nor whatever an interpreter is handed. */
function covers(prefix: string[], words: string[]): boolean {
  if (prefix.length === words.length && words.length > 1) return true;
  if (riskyFlags(words).some((flag) => !prefix.includes(flag))) return false;
  return !runsAnything(programName(words[0])) || prefix.slice(1).some((word) => !word.startsWith('-'));
}

function judgeProgram(situation: Situation, words: string[]): Ruling {
  if (situation.confined) return ALLOW;
  const [flag] = riskyFlags(words);
  if ((situation.mode === 'edits' || situation.mode === 'sandbox') && !flag && onlyReads(words)) return ALLOW;
  const allowing = rulesFor('allow', situation, { commands: [words] });
  if (allowing.some(({ command = '' }) => covers(ruleWords(command), words))) return ALLOW;

  const program = programName(words[0]);
  if (flag) return ask(`${program} ${flag} can reach beyond what the command shows.`);
  const prefix = usualPrefix(words);
  const command = prefix.map((word) => (/^[^\s"']+$/.test(word) ? word : `"${word}"`)).join(' ');
  const rememberable = covers(prefix, words) && ruleWords(command).join('\0') === prefix.join('\0');
  const reason = onlyReads(words) ? 'Commands need approval in this mode.' : `No rule allows ${command.slice(0, 60)}.`;
  return ask(reason, rememberable ? { label: command, rule: { tool: situation.tool, command } } : undefined);
}

async function judgeOperands(situation: Situation, words: string[], cwds: string[]): Promise<Ruling> {
  const writes = !onlyReads(words) || riskyFlags(words).length > 0;
  const fromHistory = words[0] === 'git' && (words[1] !== 'grep' || words.includes('--'));
  const operands = operandsOf(words, cwds, situation.home, writes || fromHistory);
  const reading = strictest(operands.map((operand) => judgeFile(situation, { use: 'read', ...operand })));
  // That a command is allowed covers what it changes in the project, so only the guarded places are left to ask for.
  const editing = { ...situation, mode: situation.mode === 'ask' ? 'edits' : situation.mode } as const;
  const writing = writes ? operands.map((operand) => judgeFile(editing, { use: 'write', ...operand })) : [];
  const named = strictest([reading, ...writing]);
  if (named.action !== 'allow' || situation.mode === 'auto' || situation.confined) return named;

  const searched = await searchedBy(words, operands, cwds);
  const guarded = searched?.find((real) => judgeFile(situation, { use: 'read', real }).action !== 'allow');
  if (searched && !guarded) return ALLOW;
  return ask(
    guarded ? `The search would read ${guarded}, which is protected.` : 'It searches too many files to check.',
  );
}

/** A `cd` can fail or be skipped, so the commands after it are judged in every folder that they could run in. */
function foldersAfter(words: Word[], cwds: string[], home: string): string[] | undefined {
  const [program, target, ...more] = words;
  if (!['cd', 'pushd', 'popd'].includes(program?.text ?? '')) return cwds;
  if (!target || target.glob || /^[-+]/.test(target.text) || more.length > 0 || cwds.length > MAX_FOLDERS)
    return undefined;
  return [...new Set([...cwds, ...cwds.map((cwd) => realPath(absolutePath(target.text, cwd, home)))])];
}

export async function judgeCommand(
  situation: Situation,
  source: string,
  start = [situation.root],
  depth = 0,
): Promise<Ruling> {
  const { mode, rules, home } = situation;
  const whole = restriction(situation, {});
  const needsParts =
    mode !== 'auto' || rules.some(({ action, command, path }) => action === 'deny' && (command || path));
  if (whole?.action === 'deny' || !needsParts) return whole ?? ALLOW;

  const parser = await bashParser();
  const line = parseShellLine(parser, source);
  const mustBeClear = mode !== 'auto' && !situation.confined;
  const rulings = [whole ?? ALLOW, ...(mustBeClear ? line.doubts.map((doubt) => ask(doubt)) : [])];
  let cwds = start;
  for (const command of line.commands) {
    const words = expandWords(command, cwds, home);
    const readings = readingsOf(parser, words, depth);
    rulings.push(restriction(situation, { commands: readings }) ?? judgeProgram(situation, words));
    if (
      situation.confined &&
      mode !== 'auto' &&
      situation.root === situation.project &&
      readings.some((one) => discardsWork(one, cwds))
    ) {
      rulings.push(ask('It can discard uncommitted work in your checkout.'));
    }
    rulings.push(await judgeOperands(situation, words, cwds));
    // A script may be in any language, so only what a rule denies counts against it.
    for (const script of scriptsIn(words, depth)) {
      rulings.push(await judgeCommand({ ...situation, mode: 'auto' }, script, cwds, depth + 1));
    }
    const next = foldersAfter(command, cwds, home);
    if (!next && mustBeClear) rulings.push(ask('It moves to a folder that is not known in advance.'));
    cwds = next ?? cwds;
  }
  for (const { use, path } of line.redirects) {
    for (const cwd of cwds) rulings.push(judgeFile(situation, { use, real: realPath(absolutePath(path, cwd, home)) }));
  }
  return strictest(rulings);
}
