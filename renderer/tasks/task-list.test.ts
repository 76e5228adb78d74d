import { expect, test } from 'vitest';
import { listOfPlan, readTaskList } from './task-list.ts';

const outline = (text: string, inOrder = false) =>
  readTaskList(text, inOrder).map(({ id, description, after }) => `${id} ${description} <${after}>`);

test.each([
  ['- Parse\n- Print (after 1)\n'],
  ['1. Parse\r\n2. Print (after 1)\r\n'],
  ['1. Parse\n\n1. Print (After: 1).'],
  ['  * [ ] **Parse**\n  * [ ] `Print` (after 1)'],
  ['Parse\n\nPrint (after 1)'],
  ['# Today\n• Parse.\n## Later\n• Print (after 1)'],
])('%j is two tasks, the second after the first', (text) => {
  expect(outline(text)).toEqual(['1 Parse <>', '2 Print <1>']);
});

test('what stands above the list goes to every task, and what stands under an item to that one', () => {
  const [first, second] = readTaskList('Use tabs.\n\n- Parse\n  - dates too\n```\n- not a task\n```\n- Print', false);
  expect(first?.prompt).toBe('Use tabs.\n\nYour task:\nParse\n  - dates too\n```\n- not a task\n```');
  expect(second?.prompt).toBe('Use tabs.\n\nYour task:\nPrint');
});

test('a ticked item is done and holds nobody up, and an unknown number is kept for the engine to refuse', () => {
  expect(outline('3. [x] Old\n4. [ ] New (after 3 and 9)')).toEqual(['4 New <9>']);
});

test("a plan's steps follow each other", () => {
  expect(outline(listOfPlan({ summary: 'All', steps: ['One\n- detail', 'Two'] }), true)).toEqual([
    '1 One <>',
    '2 Two <1>',
  ]);
});
