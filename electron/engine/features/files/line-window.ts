import { open } from 'node:fs/promises';
import { decodeAnyText } from '../../base/legacy-text.ts';

const MAX_LINE_CHARS = 2000;
const MAX_WINDOW_CHARS = 45_000;

/** Gathers a numbered range of lines from text that arrives in pieces, in bounded memory. */
export class LineWindow {
  readonly shown: string[] = [];
  /** How many lines have gone by. */
  total = 0;
  /** There are lines after those shown. */
  more = false;
  readonly #first: number;
  readonly #limit: number;
  /** One line alone may be as long as the window, which is the way to read a minified file. */
  readonly #width: number;
  #chars = 0;
  #partial = '';

  constructor(first: number, limit: number) {
    this.#first = first;
    this.#limit = limit;
    this.#width = limit === 1 ? MAX_WINDOW_CHARS - 100 : MAX_LINE_CHARS;
  }

  push(text: string): void {
    const lines = (this.#partial + text).split('\n');
    this.#partial = (lines.pop() ?? '').slice(0, this.#width + 2);
    for (const line of lines) this.#take(line);
  }

  end(): void {
    if (this.#partial) this.#take(this.#partial);
  }

  #take(raw: string): void {
    if (++this.total < this.#first || this.more) return;
    const line = raw.endsWith('\r') ? raw.slice(0, -1) : raw;
    const row = `${this.total}\t${line.length > this.#width ? `${line.slice(0, this.#width)}… [line cut]` : line}`;
    this.#chars += row.length + 1;
    this.more = this.shown.length === this.#limit || this.#chars > MAX_WINDOW_CHARS;
    if (!this.more) this.shown.push(row);
  }
}

export async function readStart(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(65_536) });
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Reads a file of any size only as far as the window reaches. `start` decides its encoding. */
export async function streamInto(window: LineWindow, path: string, start: Buffer, signal: AbortSignal): Promise<void> {
  const { encoding } = await decodeAnyText(start);
  const cutShort = start.subarray(0, start.lastIndexOf('\n') + 1 || undefined);
  // The sample may end inside a character, which would make UTF-8 look like something else.
  const label = encoding.startsWith('UTF-16') ? encoding : (await decodeAnyText(cutShort)).encoding;
  const decoder = new TextDecoder(label.startsWith('UTF-8') ? 'utf-8' : label);
  for await (const chunk of (await open(path)).createReadStream({ highWaterMark: 2 ** 18 })) {
    signal.throwIfAborted();
    window.push(decoder.decode(chunk, { stream: true }));
    if (window.more) return;
  }
  window.end();
}
