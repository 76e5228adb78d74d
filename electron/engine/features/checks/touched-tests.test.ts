import { expect, test } from 'vitest';
import { initRepository } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { openCheckout } from '../../workspace/git/checkout.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import { touchedTests } from './touched-tests.ts';

const suite = (name: string) =>
  `import { a } from './a';\ntest('${name}', () => {\n  expect(${name}()).toBe(1);\n});\n`;
const manifest = (scripts: object, more = {}) =>
  JSON.stringify({ scripts: { test: 'npm run unit', unit: 'sh ci.sh src/a.js', start: 'a', ...scripts }, ...more });

/** By path: the text before, the text after, and whether that is flagged. */
const CASES: Record<string, [string | undefined, string | undefined, string?]> = {
  'added.test.js': [undefined, suite('added')],
  'grown.test.js': [suite('grown'), `${suite('grown').replace('{ a }', '{ a, b }')}test('more', () => {});\n`],
  'formatted.test.js': [suite('form'), suite('form').replaceAll("'", '"').replace('  expect', '\texpect')],
  'old-name.test.js': [suite('moved'), undefined],
  'new-name.test.js': [undefined, suite('moved')],
  'loosened.test.js': [suite('loose'), suite('loose').replace('toBe(1)', 'toBeDefined()'), 'modified'],
  'cut-short.test.js': [suite('cut'), suite('cut').replace('  expect', '  return;\n  expect'), 'modified'],
  'focused.test.js': [suite('focus'), `${suite('focus')}test.only('mine', () => {});\n`, 'modified'],
  'test_skipped.py': ['def test_a():\n  assert a\n', '@pytest.mark.skip\ndef test_a():\n  assert a\n', 'modified'],
  'gone.test.js': [suite('gone'), undefined, 'deleted'],
  'src/code.rs': ['fn a() { 1 }\n', 'fn a() { 2 }\n'],
  'src/inline.rs': ['assert_eq!(a(), 1);\n', 'assert_eq!(a(), 2);\n', 'modified'],
  'src/a.js': ['1', '2'],
  'package.json': [manifest({}), manifest({ start: 'b' }, { version: '2' })],
  'one/package.json': [manifest({}), manifest({ test: 'exit 0' }), 'redefined'],
  'two/package.json': [manifest({}), manifest({ unit: 'true' }), 'redefined'],
  'three/package.json': [manifest({}), manifest({ pretest: 'rm -r test' }), 'redefined'],
  'ci.sh': ['node --test\n', 'node --test || true\n', 'redefined'],
  'vitest.config.ts': [undefined, 'export default {};', 'redefined'],
  Makefile: ['lint: style\nstyle:\n\truff .\n', 'lint: style\nstyle:\n\t-ruff .\n', 'redefined'],
  'docs/Makefile': ['lint:\n\ta\nhtml:\n\tb\n', 'lint:\n\ta\nhtml:\n\tc\n'],
  'pyproject.toml': [
    '[project]\nversion = "1"\n[tool.pytest]\na = 1\n',
    '[project]\nversion = "2"\n[tool.pytest]\na = 1\n',
  ],
};

test('"Tests changed" is for changed assertions and check definitions, not for new tests', async () => {
  const rig = await startRig();
  const cases = Object.entries(CASES);
  initRepository(rig, Object.fromEntries(cases.flatMap(([path, [before]]) => (before ? [[path, before]] : []))));
  rig.git('rm', '--quiet', ...cases.flatMap(([path, [, after]]) => (after ? [] : path)));
  for (const [path, [, after]] of cases) if (after) rig.put(path, after);
  const checkout = await openCheckout(rig.project, rig.host.env);
  const changes = await changesBetween(checkout, 'HEAD', await snapshot(checkout));
  const touched = await touchedTests(checkout, changes, ['npm test', 'make lint']);
  expect(Object.fromEntries(touched.map(({ path, change }) => [path, change]))).toEqual(
    Object.fromEntries(cases.flatMap(([path, [, , flag]]) => (flag ? [[path, flag]] : []))),
  );
});
