import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { environmentIn } from './environment.ts';
import { failingLinesFirst, failsLike } from './failing-lines.ts';

const many = (line: (at: number) => string) => Array.from({ length: 500 }, (_, at) => line(at)).join('\n');

test.each(['tap', 'spec'])(
  'of a real run with the %s reporter, the failure comes first and no pass is kept',
  (reporter) => {
    const suite = `const { test } = require('node:test');
    for (let at = 0; at < 400; at++) test('case ' + at, () => {
      if (at === 7) console.log('error: unknown option');
      require('node:assert').equal(at === 200 ? 41 : 42, 42);
    });`;
    const { stdout } = spawnSync(process.execPath, [`--test-reporter=${reporter}`, '-e', suite], {
      encoding: 'utf8',
      env: {},
    });
    const shown = failingLinesFirst(stdout.trimEnd());
    expect(shown.split('\n')[0]).toMatch(/^(not ok 201 -|✖) case 200\b/);
    expect(shown).toMatch(/41 == 42[\s\S]*/);
    expect(shown).toContain('fail 1');
    expect(shown).not.toMatch(/case (?!200)|node:internal|unknown option/);
  },
);

test.each([
  [
    'pytest',
    (at: number) => `t.py::test_${at} PASSED`,
    '____ test_sum ____\n>   assert add(1, 2) == 4\nE   assert 3 == 4',
  ],
  ['go', (at: number) => `--- PASS: Test${at} (0.00s)`, '--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 3'],
  ['cargo', (at: number) => `test t${at} ... ok`, 'test sum ... FAILED'],
  ['jest', (at: number) => `PASS src/${at}.test.js`, 'FAIL src/sum.test.js\n  ● sum › adds\n    Received: 3'],
  ['tsc', (at: number) => `compiling ${at}`, "a.ts(1,7): error TS2322: Type 'string' is not a number."],
  ['an unknown tool', (at: number) => `step ${at}`, 'Error: the sum is wrong'],
])('a failure in the style of %s is found among a thousand other lines', (_, other, failure) => {
  expect(failingLinesFirst(`${many(other)}\n${failure}\n${many(other)}`).slice(0, failure.length)).toBe(failure);
});

test('output is bounded however many lines fail and however long they are, and its end is kept', () => {
  const shown = failingLinesFirst(`${many((at) => `not ok ${at} ${'x'.repeat(5000)}`)}\n500 failed`);
  expect([shown.length < 12_000, shown.endsWith('500 failed')]).toEqual([true, true]);
  expect(failingLinesFirst(many(String))).toMatch(/^470\n[\s\S]*\n499$/);
});

test('a run fails like another only if it adds no failure', () => {
  const run = (output: string, command = 'test') => ({ command, passed: false, output });
  const red = run('not ok 1 - old (3 ms)');
  expect(failsLike(run('ok 1 - new\nnot ok 2 - old (12 ms)'), red)).toBe(true);
  expect(failsLike(run('not ok 1 - old (3 ms)\nnot ok 2 - new (3 ms)'), red)).toBe(false);
  expect(failsLike(run(red.output, 'lint'), red)).toBe(false);
});

test.each([
  ['sh: 1: vitest: not found', 'vitest'],
  ['/bin/bash: line 1: pytest: command not found', 'pytest'],
  ["Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@a/b' imported from /x.js", '@a/b'],
  ["E   ModuleNotFoundError: No module named 'yaml'", 'yaml'],
  ["Error: Cannot find module './sum.js'", undefined],
  ["Error: Cannot find module '/app/sum.js'", undefined],
  ['AssertionError: expected\nsh: 1: vitest: not found', undefined],
])('%s lacks %s', (output, lacks) => {
  expect(environmentIn(output, 1).lacks).toBe(lacks);
});
