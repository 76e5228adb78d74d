import { createParser } from 'eventsource-parser';
import { MAX_RESPONSE_BYTES } from '../limits.ts';
import type { Decoder } from './decoder.ts';
import { type Addressee, errorInStream, Failure, isWebPage, webPage } from './failure.ts';
import { isObject, objectOf, parseJson } from './loose.ts';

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
