import { expect, test } from 'vitest';
import { summary } from '#testing/summary.ts';
import { applyChanges, EMPTY_INDEX } from '../state/session-index.ts';
import { moveFor } from './keys.ts';
import { archiveKey, rowsOf } from './rows.ts';

const sessions = [
  summary('old'),
  summary('new'),
  summary('a', { parentId: 'old' }),
  summary('b', { parentId: 'old' }),
  summary('post', { project: '/blog' }),
];
const index = applyChanges(EMPTY_INDEX, [{ sessions, removed: [] }]);
const rows = (expanded: Record<string, boolean>, archived: string[] = []) =>
  rowsOf({ index, projects: ['/shop', '/blog'], archived: new Set(archived), expanded });
const outline = (...args: Parameters<typeof rows>) => rows(...args).map(({ level, key }) => `${level} ${key}`);

test('each project lists its newest root first, and children as they were started', () => {
  expect(outline({})).toEqual(['1 /shop', '2 new', '2 old', '1 /blog', '2 post']);
  expect(outline({ old: true, '/blog': false })).toEqual(['1 /shop', '2 new', '2 old', '3 a', '3 b', '1 /blog']);
});

test('projects of one name say which folder sets them apart', () => {
  const projects = ['/work/a/api', '/home/a/api', '/work/blog'];
  expect(rowsOf({ index, projects, archived: new Set(), expanded: {} })).toMatchObject([
    { within: 'work' },
    { within: 'home' },
    { within: undefined },
  ]);
});

test('an archived session of any depth moves to its project’s archive', () => {
  const expanded = { old: true, '/blog': false, [archiveKey('/shop')]: true };
  expect(outline(expanded, ['new', 'a'])).toEqual([
    '1 /shop',
    '2 old',
    '3 b',
    '2 archive:/shop',
    '3 a',
    '3 new',
    '1 /blog',
  ]);
});

test('the arrows open, enter, leave and close a branch, and stop at the ends', () => {
  expect(moveFor('ArrowRight', rows({}), 2)).toEqual({ expand: true });
  const open = rows({ old: true });
  expect(moveFor('ArrowRight', open, 2)).toEqual({ to: 3 });
  expect(moveFor('ArrowLeft', open, 4)).toEqual({ to: 2 });
  expect(moveFor('ArrowLeft', open, 2)).toEqual({ expand: false });
  expect(moveFor('ArrowUp', open, 0)).toEqual({ to: 0 });
  expect(moveFor('End', open, 0)).toEqual({ to: 6 });
});
