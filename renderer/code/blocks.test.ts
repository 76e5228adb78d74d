import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BLOCK_CHARS, type Split, splitBlocks } from './blocks.ts';

const blocksOf = ({ settled, open }: Split) => (open ? [...settled, open] : settled);
const texts = (source: string) => blocksOf(splitBlocks(source)).map(({ text }) => text.trim());

test('paragraphs part at blank lines, but a list and what is indented under it stay together', () => {
  const list = '1. One\n\n   ```sh\n   ls\n\n   ```\n\n1. Two';
  expect(texts(`Intro\n\n${list}\n\nEnd\n`)).toEqual(['Intro', list, 'End']);
});

test('a fence is one block until a fence as long closes it', () => {
  expect(blocksOf(splitBlocks('See:\n````md\n```\n\na\n```\n````\n~~~\nopen'))).toEqual([
    { kind: 'prose', text: 'See:\n' },
    { kind: 'code', language: 'md', text: '```\n\na\n```', closed: true },
    { kind: 'code', language: '', text: 'open', closed: false },
  ]);
});

test.each([
  ['paragraphs', 'Five words make this one.\n\n'],
  ['one line', 'word word word word word '],
  ['one list', '- four words in item\n'],
  ['one word', 'x'.repeat(25)],
])('20,000 words as %s leave only a short block to parse again, and lose nothing', (_, piece) => {
  const source = piece.repeat(4000);
  const half = splitBlocks(source.slice(0, source.length / 2));
  const whole = splitBlocks(source, half);
  expect(source.length - whole.cursor.at).toBeLessThanOrEqual(2 * BLOCK_CHARS);
  expect(whole.settled[0]).toBe(half.settled[0]);
  expect(blocksOf(whole).reduce((all, { text }) => all + text, '')).toBe(source);
});

test('each part of a long table has its header', () => {
  const parts = texts(`| a | b |\n| - | - |\n${'| one | two |\n'.repeat(1000)}`);
  expect(parts.length).toBeGreaterThan(2);
  for (const part of parts) expect(part).toMatch(/^\| a \| b \|\n\| - \| - \|\n\| one/);
});

test('however the text arrives, the blocks are those of the whole text', () => {
  const piece = fc.constantFrom('\n', '\n\n', '`', '```', '~~~', '- ', '1. ', '  ', 'a', '| - |', 'word. '.repeat(300));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      const streamed = pieces.reduce((split, more) => splitBlocks(split.source + more, split), splitBlocks(''));
      expect(blocksOf(streamed)).toEqual(blocksOf(splitBlocks(pieces.join(''))));
    }),
    { numRuns: 500 },
  );
});
