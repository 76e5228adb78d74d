import { expect, test } from 'vitest';
import type { ReviewFile } from '#shared/landing.ts';
import { parsePatch } from '../code/patch.ts';
import { outdated, reviewMessage } from './comments.ts';
import { pairLines } from './diff-items.ts';

const patch = '@@ -1,5 +1,5 @@\n-a\n-b\n+A\n c\n-d\n+D\n+E\n f\n';
const lines = parsePatch(patch)[0]?.lines ?? [];
const commentOn = (text: string) => ({
  id: text,
  path: 'a.ts',
  line: lines.find((line) => line.text === text) ?? expect.unreachable(),
  text: `Why ${text}?`,
});

test('a split diff puts removed lines beside what replaced them', () => {
  expect(pairLines(lines).map((row) => row.map((line) => line?.text ?? '_').join(''))).toEqual([
    'aA',
    'b_',
    'cc',
    'dD',
    '_E',
    'ff',
  ]);
});

test('a comment whose line has changed is outdated, and a batch names every line', () => {
  const comments = [commentOn('E'), commentOn('b')];
  const file: ReviewFile = {
    path: 'a.ts',
    change: 'modified',
    patch: patch.replace('+E', '+e'),
    added: 3,
    removed: 3,
    version: '',
    viewed: false,
  };
  expect(outdated(comments, [file])).toEqual([comments[0]]);
  expect(reviewMessage(comments)).toContain('a.ts:2 (a line that you removed)\n> b\nWhy b?\n\na.ts:4\n> E\nWhy E?');
});
