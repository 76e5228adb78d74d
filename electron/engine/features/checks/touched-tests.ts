// Finds the changes by which a check can come to pass without the code being right.
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { rethrowBug } from '#shared/errors.ts';
import { isObject } from '#shared/json.ts';
import type { TouchedTest } from '#shared/landing.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import type { Workdir } from '../../workspace/git/git.ts';
import { readBlob } from '../../workspace/git/merge.ts';
import { type Change, type Entry, isRegular } from '../../workspace/git/trees.ts';

const TEST_PATHS = [
  /(^|\/)(tests?|specs?|e2e|__tests__|__snapshots__|testdata)\//i,
  /(^|[/._-])(tests?|specs?)\.\w+$/i,
  /(^|\/)(test_[^/]*|conftest\.py)$/,
  /[a-z](Tests?|Spec)\.\w+$/,
];
/** Blank lines, brackets, comments and imports. */
const ASSERTS_NOTHING = /^([\s()[\]{},;]*$|\/\/|# |\/?\* |\/?\*+\/?$|(import|from|use) |(const|let|var) .*= require\()/;
/** An added line that keeps tests which are there from running, or from failing. */
const DISABLES =
  /\.(skip|only|todo|fixme|failing)\b|\b[xf](it|describe)\(|\b(skip|only|todo): *true|\b(mark|unittest)\.(skip|xfail|expectedFailure)|\bskipTest\(|\bt\.Skip|#\[ignore|@(Disabled|Ignore)|collect_ignore|^(return;?|exit 0|\/\*)$|\bexit\(0\)/;
const TOOL_SETTINGS =
  /(^|\/)((jest|vitest|playwright|karma|ava|eslint)\.conf(ig)?\.\w+|\.(mocharc|eslintrc|rspec)[\w.]*|(pytest|tox|mypy)\.ini|noxfile\.py|phpunit\.xml(\.dist)?)$/;
/** Files that hold more than the definition of checks, with how to read just that. */
const PARTS: Record<string, (text: string, commands: string) => unknown> = {
  'package.json': (text, commands) => {
    const { scripts, jest, mocha, ava } = fieldsOf(text);
    return [scriptsReached(scripts, commands), jest, mocha, ava];
  },
  'config.jsonc': (text) => fieldsOf(text).checks,
  'pyproject.toml': toolSections,
  'setup.cfg': toolSections,
  Makefile: recipesReached,
};

export function isTest(path: string): boolean {
  return TEST_PATHS.some((pattern) => pattern.test(path));
}

function fieldsOf(json: string): Record<string, unknown> {
  const value: unknown = parse(json);
  return isObject(value) ? value : {};
}

function toolSections(text: string): string[] {
  return text.split(/^(?=\[)/m).flatMap((part) => (/^\[tool[.:](pytest|tox|mypy|ruff)/.test(part) ? part.trim() : []));
}

/** Of named commands, those that `commands` run, directly or through each other. */
function reached(named: Map<string, string>, commands: string): Map<string, string> {
  const found = new Map<string, string>();
  const words = new Set(commands.split(/[^\w:.*-]+/));
  for (const word of words) {
    for (const [name, body] of named) {
      const matches = word.endsWith(':*')
        ? name.startsWith(word.slice(0, -1))
        : name.replace(/^(pre|post)/, '') === word;
      if (name !== word && !matches) continue;
      found.set(name, body);
      for (const next of body.split(/[^\w:.*-]+/)) words.add(next);
    }
  }
  return found;
}

function scriptsReached(scripts: unknown, commands: string): Map<string, string> {
  const named = Object.entries(isObject(scripts) ? scripts : {});
  return reached(new Map(named.map(([name, body]) => [name, String(body)])), commands);
}

function recipesReached(makefile: string, commands: string): Map<string, string> {
  const rules = [...makefile.matchAll(/^([\w.-]+) *[:?]*[:=](.*(?:\n\t.*)*)/gm)];
  const named = new Map(rules.map(([, name = '', body = '']) => [name, body]));
  return reached(named, /\bmake\b/.test(commands) ? commands : '');
}

/** Whether the file is a program that one of the commands starts, rather than one that it looks at. */
function isRunBy(commands: string, path: string): boolean {
  const programs = commands.matchAll(
    /(?<=^|[;&|]|(?<![\w.-])(?:sh|bash|node|tsx|python3?|ruby) ) *(?:\.\/)?([\w./-]+)/gm,
  );
  return [...programs].some(([, program]) => path === program || path.endsWith(`/${program}`));
}

async function textOf(workdir: Workdir, entry: Entry): Promise<string> {
  return isRegular(entry) ? (await readBlob(workdir, entry)).toString() : '';
}

async function redefines(workdir: Workdir, { path, before, after }: Change, commands: string): Promise<boolean> {
  if (TOOL_SETTINGS.test(path)) return true;
  if (!before) return false;
  const name = posix.basename(path);
  const partOf = Object.hasOwn(PARTS, name) ? PARTS[name] : undefined;
  if (!partOf) return !isTest(path) && isRunBy(commands, path);
  const [was, is] = await Promise.all([textOf(workdir, before), textOf(workdir, after)]);
  return !isDeepStrictEqual(partOf(was, commands), partOf(is, commands));
}

function linesIn(patch: string, sign: '+' | '-'): string[] {
  return patch
    .split('\n')
    .flatMap((line) => (line.startsWith(sign) ? line.slice(1).trim() : []))
    .filter((line) => line === '/*' || !ASSERTS_NOTHING.test(line));
}

/** What a formatter leaves of a line. */
function gist(line: string): string {
  return line.replace(/\s+|[,;]$/g, '').replaceAll('"', "'");
}

/** A test file counts if a line of it is gone from all test files, or if a new line switches tests off. */
async function weakened(workdir: Workdir, changes: readonly Change[]): Promise<TouchedTest[]> {
  // Rust keeps unit tests beside the code.
  const tests = changes.filter(({ path }) => isTest(path) || path.endsWith('.rs'));
  if (!tests.some(({ path, before }) => before || path.endsWith('conftest.py'))) return [];
  const files = await describeChanges(workdir, tests);
  const added = new Map<string, number>();
  for (const line of files.flatMap(({ patch }) => linesIn(patch, '+').map(gist)))
    added.set(line, (added.get(line) ?? 0) + 1);
  const isMoved = (line: string): boolean => {
    const left = added.get(gist(line)) ?? 0;
    added.set(gist(line), left - 1);
    return left > 0;
  };
  return files.flatMap(({ path, change, patch, opaque }): TouchedTest[] => {
    const counts = (line: string): boolean => isTest(path) || /\bassert\w*!|#\[ignore/.test(line);
    const lost = linesIn(patch, '-').some((line) => counts(line) && !isMoved(line));
    const disabled = linesIn(patch, '+').some((line) => counts(line) && DISABLES.test(line));
    const unreadable = opaque !== undefined && opaque !== 'mode' && isTest(path);
    if (change === 'added') return disabled && path.endsWith('conftest.py') ? [{ path, change: 'redefined' }] : [];
    return lost || disabled || unreadable ? [{ path, change: change === 'deleted' ? 'deleted' : 'modified' }] : [];
  });
}

/** New tests are not flagged, in a new file or an old one: they cannot make a failing check pass. */
export async function touchedTests(
  workdir: Checkout,
  changes: readonly Change[],
  checks: readonly string[],
): Promise<TouchedTest[]> {
  if (changes.length === 0) return [];
  const manifest = await readFile(join(workdir.folder, 'package.json'), 'utf8').catch(rethrowBug);
  const scripts = scriptsReached(fieldsOf(manifest ?? '').scripts, checks.join('\n'));
  const commands = [...checks, ...scripts.values()].join('\n');
  const touched = await weakened(workdir, changes);
  for (const change of changes) {
    if (await redefines(workdir, change, commands)) touched.push({ path: change.path, change: 'redefined' });
  }
  return touched;
}
