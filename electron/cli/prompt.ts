import { Fault } from '#shared/errors.ts';
import { MAX_PROMPT_CHARS } from '#shared/limits.ts';
import { decodeAnyText } from '../engine/base/legacy-text.ts';
import { isBinary } from '../engine/base/text.ts';

const MOST_BYTES_A_CHAR = 3;

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_PROMPT_CHARS * MOST_BYTES_A_CHAR) {
      throw new Fault(`stdin is too long: a prompt can be at most ${MAX_PROMPT_CHARS} characters.`, 'usage');
    }
  }
  const bytes = Buffer.concat(chunks);
  if (isBinary(bytes)) throw new Fault('stdin holds binary data, not text.', 'usage');
  return (await decodeAnyText(bytes)).text.trimEnd();
}

/** A last word of `-` stands for stdin. It is never read unasked, since a caller may leave it open and write nothing. */
export async function readPrompt(words: string[]): Promise<string> {
  if (words.at(-1) !== '-') return words.join(' ');
  return [words.slice(0, -1).join(' '), await readStdin()].filter(Boolean).join('\n\n');
}
