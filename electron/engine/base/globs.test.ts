import { expect, test } from 'vitest';
import { globMatcher, matchesWildcard, shellMatcher } from './globs.ts';

test.each([
  ['*.ts', ['a.ts', 'src/.b.ts', 'x.ts/inner'], ['a.tsx']],
  ['src/*.{ts,t{s,x}x}', ['src/a.ts', 'src/a.tsx'], ['src/b/a.ts', 'lib/src/a.ts']],
  ['src/**/a?', ['src/a1', 'src/b/c/a😀'], ['src/a', 'src/ba1']],
  ['src/**', ['src', 'src/a/b'], ['src2']],
  ['src/*/**', ['src/a/b'], ['src/a']],
  ['app/[id]/*', ['app/[id]/a', 'app/i/a'], ['app/id/a']],
  ['[!a-c][[:digit:]]{1..3}', ['d12'], ['a12', 'dd2', 'd14']],
  ['x/!(*.test).ts', ['x/a.ts'], ['x/a.test.ts']],
  ['+(ab|c)?(d)', ['abcab', 'cd'], ['d', 'abb']],
  ['\\*{a}(b', ['*{a}(b'], ['x{a}(b']],
])('the glob %s', (glob, matching, others) => {
  expect([...matching, ...others].filter(globMatcher(glob))).toEqual(matching);
});

test("a shell's glob skips hidden names and has no groups", () => {
  expect(['a', '.a'].filter(shellMatcher('*'))).toEqual(['a']);
  expect(['.env', 'a'].filter(shellMatcher('.e*'))).toEqual(['.env']);
  expect(['a', '{a,b}'].filter(shellMatcher('{a,b}*'))).toEqual(['{a,b}']);
});

test('a wildcard covers the whole name, in any case', () => {
  const patterns = ['*', 'MCP__*__get', 'mcp__a__get', '*a*', 'mcp', 'mcp__a*a__get', '*get*get'];
  expect(patterns.filter((pattern) => matchesWildcard(pattern, 'mcp__a__get'))).toEqual(patterns.slice(0, 4));
});

test('no pattern takes long, however many ways it has to match', () => {
  const name = 'a'.repeat(200);
  const stars = `${'*a'.repeat(50)}b`;
  const globs = [stars, `${'**/a/'.repeat(50)}b`, `${'{a,a}'.repeat(50)}b`, '+(a|aa|*a)b'];
  expect(globs.filter((glob) => globMatcher(glob)('a/'.repeat(100) + name))).toEqual([]);
  expect([shellMatcher(stars)(name), matchesWildcard(stars, name)]).toEqual([false, false]);
  expect(() => globMatcher('+(+(a))b')).toThrow('inside another');
  expect(() => globMatcher('*a'.repeat(3000))).toThrow('at most 4096');
});
