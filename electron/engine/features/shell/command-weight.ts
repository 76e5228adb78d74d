import { bashParser } from '../../calls/permissions/bash-parser.ts';
import { onlyReads, programName } from '../../calls/permissions/programs.ts';
import { parseShellLine } from '../../calls/permissions/shell-line.ts';
import type { Weight } from '../../workspace/command-bound.ts';

const CHORE = /^(git|gh|mkdir|rmdir|touch|cp|mv|rm|ln|chmod|sed|tee|curl|kill|ps|lsof|test|exit|export|mktemp)$/;
const BUILDS_OR_TESTS =
  /^(npm|npx|pnpm|yarn|bunx?|deno|tsc|vite|vitest|jest|playwright|eslint|webpack|next|turbo|nx|cargo|go|make|just|cmake|ninja|bazel|gradlew?|mvnw?|sbt|dotnet|swift|xcodebuild|pytest|tox|mypy|uv|pip3?|poetry|conda|mamba|micromamba|bundle|rake|rspec|mix|composer|docker|gcc|g\+\+|clang|rustc|javac)$/;

function weightOfOne(words: string[]): Weight {
  const program = programName(words[0]);
  if (onlyReads(words) || CHORE.test(program)) return 'light';
  // As in `timeout 60 npm test`, `python -m pytest` and `node --test`.
  const heavy = words.slice(0, 3).some((word) => BUILDS_OR_TESTS.test(programName(word)) || word === '--test');
  return heavy ? 'heavy' : 'ordinary';
}

/** A guess from the programs that a line names. What goes to the background is never quick. */
export async function weightOf(line: string, background: boolean): Promise<Weight> {
  const { commands } = parseShellLine(await bashParser(), line);
  const weights = commands.map((words) => weightOfOne(words.map(({ text }) => text)));
  if (weights.every((weight) => weight === 'light')) return 'light';
  return background || weights.includes('heavy') ? 'heavy' : 'ordinary';
}
