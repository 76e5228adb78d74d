// Reads the output of test runners, compilers and linters for what went wrong.
import type { CheckRun } from '#shared/landing.ts';

const WHOLE_LINES = 30;
const LINE_CHARS = 400;
const EXCERPT_CHARS = 6000;
const FOLLOWING_LINES = 24;
const TAIL_LINES = 12;

/** How a tool says that a test or a file failed. */
const VERDICTS = [
  /^\s*not ok\b(?!.*# (TODO|SKIP))/,
  /^\s*(--- )?(FAIL|FAILED|ERROR)\b|\bFAILED( +\[ *\d+%\])?$/,
  /^\s*(✖|✗|✘|×|●(?! Console)) /,
  /^\s*\d+\) \S|^\s*\d+ failing\b/,
  /^_{3,} .* _{3,}$|^E {3}|^---- .* stdout ----$/,
  /\berror TS\d+|^error\[E\d+\]|^\s+\d+:\d+ +error |^\S+:\d+(:\d+)?: (fatal )?error\b|^panic: |\bpanicked at\b/,
];
/** Tests that pass print these too, so they count only where there is no verdict. */
const HINTS = [/\b(\w*error|\w*exception|fail(ed|ure)?|fatal|traceback|not found|denied|cannot)\b/i];
const PASSING = /^\s*(ok\b|✓|✔|√|PASS\b|--- PASS|=== RUN|# Subtest)|\bPASSED\b|\.\.\. ok$/;
/** Node's own runner counts before it repeats its failures, so its counts are not at the end. */
const COUNTS = /^[ℹ#] (tests|pass|fail) \d+$/;
const LIBRARY_FRAME = /^\s*(at |❯ ).*(node_modules|node:)|\(node:[\w/]+:\d+:\d+\)$|^\s*(async )?node:[\w/]+:\d+:\d+$/;

function linesOf(output: string): string[] {
  return output.split('\n').map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}…` : line));
}

/** The numbers of the lines that announce a failure. */
function failuresIn(lines: string[]): number[] {
  const matching = (patterns: RegExp[]): number[] =>
    lines.flatMap((line, at) => (patterns.some((pattern) => pattern.test(line)) && !PASSING.test(line) ? at : []));
  const verdicts = matching(VERDICTS);
  return verdicts.length > 0 ? verdicts : matching(HINTS);
}

/** Each failure with the lines that explain it, and then the end of the output, where tools sum up. */
export function failingLinesFirst(output: string): string {
  const lines = linesOf(output).filter((line) => !LIBRARY_FRAME.test(line));
  const failures = failuresIn(lines);
  if (lines.length <= WHOLE_LINES && !lines.slice(0, failures[0] ?? 0).some((line) => PASSING.test(line)))
    return lines.join('\n');

  const kept = new Set<number>();
  let size = 0;
  for (const start of failures) {
    for (const [offset, line] of lines.slice(start, start + FOLLOWING_LINES + 1).entries()) {
      if (PASSING.test(line) || size > EXCERPT_CHARS) break;
      if (!kept.has(start + offset)) size += line.length + 1;
      kept.add(start + offset);
    }
  }
  const tail = [...lines.keys()].slice(failures.length > 0 ? -TAIL_LINES : -WHOLE_LINES);
  const summary = tail.filter((at) => failures.length === 0 || !PASSING.test(lines[at] ?? ''));
  const counts = [...lines.keys()].filter((at) => COUNTS.test(lines[at] ?? '')).slice(-3);
  const shown = [...new Set([...kept, ...summary, ...counts])];
  return shown
    .map((at, place) => (place > 0 && shown[place - 1] !== at - 1 ? `…\n${lines[at]}` : lines[at]))
    .join('\n');
}

/** Whether all that fails in `run` also fails in `other`. Numbers are left aside: tests are renumbered, and timed. */
export function failsLike(run: CheckRun, other: CheckRun): boolean {
  const marksOf = ({ output }: CheckRun): string[] => {
    const lines = linesOf(output);
    const failures = failuresIn(lines);
    const marks = failures.length > 0 ? failures.map((at) => lines[at] ?? '') : lines;
    return marks.map((line) => line.replace(/[\d.]+/g, '0'));
  };
  const [ours, theirs] = [marksOf(run), marksOf(other)];
  return run.command === other.command && ours.length <= theirs.length && ours.every((mark) => theirs.includes(mark));
}
