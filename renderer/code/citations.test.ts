import { expect, test } from 'vitest';
import { parseCitation, splitCitations } from './citations.ts';

test.each([
  ['src/app.ts:12', 'src/app.ts', 12],
  ['app/[id]/page.tsx:3:14', 'app/[id]/page.tsx', 3],
  ['/srv/café.py:7-9', '/srv/café.py', 7],
  ['C:\\code\\main.c:40', 'C:\\code\\main.c', 40],
  ['Makefile:2', 'Makefile', 2],
  ['docs/guide.md#L5-L8', 'docs/guide.md', 5],
])('%s cites a line', (text, path, line) => {
  expect(parseCitation(text)).toEqual({ path, line });
});

test('times, addresses and image tags in prose are not citations', () => {
  const text = 'At 12:30, localhost:3000, 127.0.0.1:80, api.example.com:443, http://a.b/c.js:1 or node:20 (a.ts:4).';
  const parts = splitCitations(text);
  expect(parts.filter(({ cites }) => cites)).toEqual([{ text: 'a.ts:4', cites: true }]);
  expect(parts.map((part) => part.text).join('')).toBe(text);
});
