// Reads a response's body: as text, as frames for a decoder, and into a bounded copy for the record.
import { createParser } from 'eventsource-parser';
import { MAX_RESPONSE_BYTES } from '../limits.ts';
import type { Decoder } from './decoder.ts';
import { type Addressee, errorInStream, Failure, isWebPage, webPage } from './failure.ts';
import { isObject, objectOf, parseJson } from './loose.ts';

/** Hands a body's text to `take` as it arrives, until the body ends or `take` returns false. */
export async function readBody(
  response: Response,
  take: (text: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const utf8 = new TextDecoder();
  // Cancelling rejects only with the stream's own error, which `read` has thrown or which no longer matters.
  const cancel = (): void => void Promise.allSettled([reader.cancel()]);
  signal?.addEventListener('abort', cancel);
  let ended = false;
  try {
    while (!signal?.aborted) {
      const { done, value } = await reader.read();
      ended = done;
      if (done || !take(utf8.decode(value, { stream: true }))) break;
    }
    signal?.throwIfAborted();
  } finally {
    signal?.removeEventListener('abort', cancel);
    if (!ended) cancel();
  }
}

export async function readText(response: Response, maxChars: number): Promise<string> {
  let all = '';
  await readBody(response, (text) => {
    all += text;
    return all.length < maxChars;
  });
  return all;
}

/** Feeds a response body to a decoder. The body's first character says what it is, since content types lie. */
export class FrameReader {
  readonly #decoder: Decoder;
  readonly #to: Addressee;
  readonly #events = createParser({ onEvent: ({ event, data }) => this.#take(data, event) });
  #format: 'events' | 'json' | undefined;
  #json = '';
  #size = 0;
  #done = false;

  constructor(decoder: Decoder, to: Addressee) {
    this.#decoder = decoder;
    this.#to = to;
  }

  /** Nothing more is worth waiting for, even if the socket stays open. */
  get done(): boolean {
    return this.#done || this.#decoder.state === 'closed';
  }

  push(text: string): void {
    this.#size += text.length;
    if (this.#size > MAX_RESPONSE_BYTES) {
      throw new Failure('fatal', `The response passed ${MAX_RESPONSE_BYTES / 2 ** 20} MB without ending.`);
    }
    if (!this.#format) {
      if (text.trim() === '') return;
      if (isWebPage(text)) throw webPage(this.#to);
      this.#format = /^\s*[{[]/.test(text) ? 'json' : 'events';
    }
    if (this.#format === 'json') this.#json += text;
    else this.#events.feed(text);
  }

  /** Throws unless the reply is whole. */
  end(): void {
    if (this.#format === 'json') this.#take(this.#json);
    else this.#events.feed('\n\n');
    if (this.done || this.#decoder.state !== 'open') return;
    const body = objectOf(parseJson(this.#json));
    if (!body.choices && (body.message || body.detail)) throw errorInStream(this.#to, body);
    if (!this.#format) throw new Failure('transient', 'The provider sent an empty response.');
    throw new Failure('transient', 'The response ended before the reply was complete.');
  }

  #take(data: string, event?: string): void {
    if (this.done || data.trim() === '') return;
    if (data.trim() === '[DONE]') {
      this.#done = true;
      return;
    }
    const parsed = parseJson(data);
    if (event === 'error' && !(isObject(parsed) && parsed.error)) throw errorInStream(this.#to, parsed ?? data);
    if (parsed === undefined) {
      this.#takeUnparsed(data);
      return;
    }
    for (const frame of Array.isArray(parsed) ? parsed : [parsed]) {
      const error = isObject(frame) ? this.#decoder.take(frame) : undefined;
      if (error !== undefined) throw errorInStream(this.#to, error);
    }
  }

  #takeUnparsed(data: string): void {
    const lines = data.trim().split('\n');
    // Some servers leave out the blank line between frames.
    if (lines.length > 1) for (const line of lines) this.#take(line);
    // Skipping a damaged frame would drop a piece from the middle of a call. Bare words are keep-alives.
    else if (/^\s*\{/.test(data)) throw new Failure('transient', 'The response holds a damaged or cut-off frame.');
  }
}

const HALF_CHARS = 256 * 1024;

/** The raw text of one response: all of it, or its start and its end. */
export class ResponseBuffer {
  #head = '';
  #tail = '';
  #total = 0;

  get truncated(): boolean {
    return this.#total > 2 * HALF_CHARS;
  }

  get text(): string {
    return this.truncated ? `${this.#head}\n\n: …\n\n${this.#tail.slice(-HALF_CHARS)}` : this.#head + this.#tail;
  }

  add(text: string): void {
    const room = Math.max(0, HALF_CHARS - this.#total);
    this.#total += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * HALF_CHARS) this.#tail = this.#tail.slice(-HALF_CHARS);
  }
}
