import { expect, test } from 'vitest';
import { NO_USAGE } from '#shared/usage.ts';
import { summary } from '#testing/summary.ts';
import { rollUp } from './rollup.ts';
import { applyChanges, EMPTY_INDEX, pathOf, subtreeOf } from './session-index.ts';

const usage = { ...NO_USAGE, input: 100, usd: 0.5 };
const root = summary('root', { usage });
const first = summary('first', { parentId: 'root', status: { kind: 'done' }, usage });
const second = summary('second', { parentId: 'root', status: { kind: 'queued' } });
const grandchild = summary('grandchild', { parentId: 'first', status: { kind: 'failed', cause: 'No.' }, usage });
const index = applyChanges(EMPTY_INDEX, [{ sessions: [grandchild, second, first, root], removed: [] }]);

test('children keep the order in which they were started, however they arrive', () => {
  expect(subtreeOf(index, 'root')).toEqual([root, first, grandchild, second]);
  expect(pathOf(index, 'grandchild')).toEqual([root, first, grandchild]);
});

test('an older summary never replaces a newer one', () => {
  const newer = { ...second, eventCount: 5 };
  const after = applyChanges(index, [{ sessions: [newer, second], removed: [] }]);
  expect(after.byId.get('second')).toBe(newer);
});

test('the shape changes only when a session comes or goes', () => {
  expect(applyChanges(index, [{ sessions: [{ ...root, eventCount: 2 }], removed: [] }]).children).toBe(index.children);
  expect(applyChanges(index, [{ sessions: [], removed: ['second'] }]).children.get('root')).toEqual(['first']);
});

test('a roll-up counts every depth and shows the most urgent state that was not dismissed', () => {
  expect(rollUp(subtreeOf(index, 'root'))).toMatchObject({
    input: 300,
    usd: 1.5,
    descendants: 3,
    done: 1,
    running: 1,
    urgent: 'failed',
  });
  expect(rollUp([root, second, { ...grandchild, dismissed: true }]).urgent).toBe('queued');
});
