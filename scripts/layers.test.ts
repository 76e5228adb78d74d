import { expect, test } from 'vitest';
import { importProblems } from './layers.ts';

const engine = (sources) =>
  importProblems(Object.fromEntries(Object.entries(sources).map(([path, text]) => [`electron/engine/${path}`, text])));

test.each([
  ['calls/tool.ts', "import type { Run } from '../sessions/run.ts';", 'calls may not import sessions'],
  ['base/http.ts', "const late = await import('../config/config.ts');", 'base may not import config'],
  ['providers/model.ts', "export { Store } from '../store/store.ts';", 'providers may not import store'],
  ['workspace/copy.ts', "const mac = process.platform === 'darwin';", 'ask electron/engine/base/system.ts'],
  ['helpers/misc.ts', "import '../base/ids.ts';", 'helpers is not a layer'],
])('%s cannot say: %s', (path, text, problem) => {
  expect(engine({ [path]: text })).toEqual([expect.stringContaining(problem)]);
});

test('a host sees the engine only through engine.ts and base/', () => {
  const text = ['engine.ts', 'base/log.ts', 'store/store.ts'].map((path) => `import '../engine/${path}';`).join('\n');
  expect(importProblems({ 'electron/cli/run.ts': text })).toEqual([expect.stringContaining('store/store.ts: a host')]);
});

test('features may use each other, but not in a circle, although no file is in one', () => {
  const oneWay = {
    'features/landing/land.ts': "import { check } from '../checks/queue.ts';",
    'features/checks/feature.ts': "import { diff } from '../review/git/diff.ts';",
  };
  expect(engine(oneWay)).toEqual([]);
  expect(
    engine({ ...oneWay, 'features/review/feature.ts': "import type { J } from '../landing/journal.ts';" }),
  ).toEqual([expect.stringMatching(/landing -> .*checks -> .*review -> .*landing$/)]);
});
