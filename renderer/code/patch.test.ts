import { expect, test } from 'vitest';
import { parsePatch } from './patch.ts';

test('each line of a patch has its number in the old and the new file', () => {
  const patch = '@@ -1,2 +1,2 @@\n a\r\n--- b\n+++ c\n@@ -9 +9 @@ end\n-y\n\\ No newline at end of file\n+y\n';
  expect(parsePatch(patch).map(({ lines }) => lines)).toEqual([
    [
      { kind: 'context', text: 'a', before: 1, after: 1 },
      { kind: 'removed', text: '-- b', before: 2 },
      { kind: 'added', text: '++ c', after: 2 },
    ],
    [
      { kind: 'removed', text: 'y', before: 9, unterminated: true },
      { kind: 'added', text: 'y', after: 9 },
    ],
  ]);
});

test('a patch without hunks has no lines', () => {
  expect(parsePatch('')).toEqual([]);
  expect(parsePatch('Binary files differ\n')).toEqual([]);
});
