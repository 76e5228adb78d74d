import type { Parser } from 'web-tree-sitter';
import { absolutePath, realPath } from '../../base/paths.ts';
import { bashParser } from './bash-parser.ts';
import { expandWords } from './command-paths.ts';
import { judgeFile } from './judge-file.ts';
import { judgeOperands } from './judge-operands.ts';
import { judgeProgram } from './judge-program.ts';
import { programName, runsAnything, withoutGitOptions } from './programs.ts';
import { spelledOut } from './rule-forms.ts';
import { restriction, type Situation } from './rule-matching.ts';
import { ALLOW, ask, onlyPlanning, type Ruling, strictest } from './ruling.ts';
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

/** A `cd` can fail or be skipped, so the commands after it are judged in every folder that they could run in. */
function foldersAfter(words: Word[], cwds: string[], home: string): string[] | undefined {
  const [program, target, ...more] = words;
  if (!['cd', 'pushd', 'popd'].includes(program?.text ?? '')) return cwds;
  if (!target || target.glob || /^[-+]/.test(target.text) || more.length > 0 || cwds.length > MAX_FOLDERS)
    return undefined;
  return [...new Set([...cwds, ...cwds.map((cwd) => realPath(absolutePath(target.text, cwd, home)))])];
}

/** The words of each check that is one plain command. */
function plainChecks(parser: Parser, checks: readonly string[]): string[][] {
  return checks
    .map((check) => parseShellLine(parser, check))
    .flatMap(({ commands, doubts }) => (doubts.length === 0 && commands.length === 1 ? commands : []))
    .map((words) => words.map(({ text }) => text));
}

export async function judgeCommand(
  situation: Situation,
  source: string,
  start = [situation.root],
  depth = 0,
): Promise<Ruling> {
  const { mode, rules, home, root, checks = [] } = situation;
  const whole = restriction(situation, {});
  const needsParts =
    mode !== 'auto' ||
    rules.map(spelledOut).some(({ action, command, path }) => action === 'deny' && (command || path));
  if (whole?.action === 'deny' || !needsParts) return whole ?? ALLOW;

  const parser = await bashParser();
  const line = parseShellLine(parser, source);
  // Coppice runs this very line unasked whenever the files change, so only the person's rules can hold it back.
  const isCheck = mode !== 'plan' && start.every((cwd) => cwd === root) && checks.includes(source.trim());
  const mustBeClear = mode !== 'auto' && !situation.confined && !isCheck;
  const unclear = (doubt: string): Ruling =>
    mode === 'plan' ? onlyPlanning(`${doubt} Only plainly read-only commands run`) : ask(doubt);
  const rulings = [whole ?? ALLOW, ...(mustBeClear ? line.doubts.map(unclear) : [])];
  const ofFiles: Situation = isCheck ? { ...situation, mode: 'auto' } : situation;
  const vouched = plainChecks(parser, checks);
  const everyReading: string[][] = [];
  let cwds = start;
  for (const parsed of line.commands) {
    const words = expandWords(parsed, cwds, home);
    const command = { words, readings: readingsOf(parser, words, depth), cwds };
    everyReading.push(...command.readings);
    const restricted = restriction(situation, { commands: command.readings });
    const own = isCheck || mode === 'auto' ? ALLOW : judgeProgram(situation, command, vouched);
    rulings.push(restricted ?? ALLOW, own, await judgeOperands(ofFiles, command));
    // A script may be in any language, so only what a rule denies counts against it.
    for (const script of scriptsIn(words, depth)) {
      rulings.push(await judgeCommand({ ...situation, mode: 'auto' }, script, cwds, depth + 1));
    }
    const next = foldersAfter(parsed, cwds, home);
    if (!next && mustBeClear) rulings.push(unclear('It moves to a folder that is not known in advance.'));
    cwds = next ?? cwds;
  }
  for (const { use, path } of line.redirects) {
    const reals = cwds.map((cwd) => realPath(absolutePath(path, cwd, home)));
    rulings.push(...reals.map((real) => judgeFile(ofFiles, { use, real, commands: everyReading })));
  }
  return strictest(rulings);
}
