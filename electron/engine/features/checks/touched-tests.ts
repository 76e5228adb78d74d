import type { TouchedTest } from '#shared/landing.ts';
import type { Change } from '../../workspace/git/trees.ts';

const TEST_PATHS = [
  /(^|\/)(tests?|specs?|e2e|__tests__|__snapshots__|testdata)\//i,
  /(^|[/._-])(tests?|specs?)\.\w+$/i,
  /(^|\/)(test_[^/]*|conftest\.py)$/,
  /[a-z](Tests?|Spec)\.\w+$/,
];

/** New tests are not flagged: they cannot make a failing check pass. */
export function touchedTests(changes: readonly Change[]): TouchedTest[] {
  return changes
    .filter(({ path, before }) => before && TEST_PATHS.some((pattern) => pattern.test(path)))
    .map(({ path, after }) => ({ path, change: after ? 'modified' : 'deleted' }));
}
