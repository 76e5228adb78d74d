import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { applySplices, withPlainEnds } from '../workspace/splice.ts';
import { decodeAnyText } from './legacy-text.ts';
import { decodeText, isBinary } from './text.ts';

test.each([
  ['utf8', true, 'café 🌳\n'],
  ['utf16le', true, 'café 🌳\r\n'],
  ['utf16be', true, '日本語\n'],
  ['utf16le', false, 'name = café\n'],
  ['utf16be', false, 'name = café\n'],
  ['windows-1252', false, '“café” crème: 5 €, Größe\n'],
  ['windows-1251', false, 'int a; // Это комментарий к программе на русском языке\n'],
  ['shift_jis', false, 'int a; // これは日本語で書かれたコメントです\n'],
  ['gb18030', false, 'int a; // 这是一个用中文写的程序的注释，我们在这里说明\n'],
  ['euc-kr', false, 'int a; // 이것은 한국어로 작성된 프로그램의 주석입니다\n'],
])('%s (mark: %s) is read, and written back the same', async (encoding, addBOM, text) => {
  const bytes = iconv.encode(text, encoding, { addBOM });
  const decoded = await decodeAnyText(bytes);
  expect(isBinary(bytes)).toBe(false);
  expect(decoded.text).toBe(text);
  expect(decoded.encode(text)).toEqual(bytes);
});

test('an encoding is told from its first character beyond ASCII, however late that comes', async () => {
  const text = `${'x = 1\n'.repeat(12_000)}// 日本語のコメントです。これはテストです\n`;
  expect((await decodeAnyText(iconv.encode(text, 'shift_jis'))).encoding).toBe('Shift_JIS');
});

test('UTF-8 with a stray byte is still read as UTF-8', () => {
  const bytes = Buffer.concat([Buffer.from('é è à '), Buffer.of(0xe9)]);
  const { text, encode } = decodeText(bytes);
  expect(text).toMatch(/^é è à .$/);
  expect(encode(text)).toEqual(bytes);
});

test('any bytes that pass for text survive a round trip', () => {
  const text = fc.uint8Array({ min: 1, max: 0xfd, maxLength: 200 }).map((bytes) => Buffer.from(bytes));
  fc.assert(
    fc.property(text, (bytes) => decodeText(bytes).encode(decodeText(bytes).text).equals(bytes)),
    { seed: 1, numRuns: 1000 },
  );
});

test('a splice changes no line end outside itself, however they are mixed', () => {
  const piece = fc.array(fc.constantFrom('a', 'b', '\n', '\r\n')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(piece, piece, piece, piece, (before, old, after, next) => {
      const start = withPlainEnds(before).length;
      const splice = { start, end: start + withPlainEnds(old).length, text: withPlainEnds(next) };
      const result = applySplices(before + old + after, [splice]);
      expect(result.startsWith(before) && result.endsWith(after)).toBe(true);
      expect(withPlainEnds(result)).toBe(withPlainEnds(before + next + after));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
