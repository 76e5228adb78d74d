import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { decodeText } from '../base/text.ts';
import { readSmallFile } from './text-file.ts';

export const MAX_SETTINGS_BYTES = 1024 * 1024;

/** The bytes, nothing for a missing file, or why it cannot be read. */
type Content = Buffer | undefined | string;

/** A file of settings, and the last thing it said that was valid. */
export class WatchedFile<Layer> {
  readonly path: string;
  /** Missing if the file has never been valid in this process. */
  layer: Layer | undefined;
  problem: { text: string; keptLastGood: boolean } | undefined;
  readonly #parse: (path: string, text: string) => Layer;
  #content: Content;
  #seenEmpty = false;

  /** `parse` throws a `Fault` for a file that is not valid. A missing file is an empty one. */
  constructor(path: string, parse: (path: string, text: string) => Layer) {
    this.path = path;
    this.#parse = parse;
    this.#adopt(this.#read());
  }

  get exists(): boolean {
    return this.#content !== undefined;
  }

  /** Returns whether the file has changed. */
  refresh(): boolean {
    const content = this.#read();
    const old = this.#content;
    // Many editors empty a file before they write it, and that moment must not drop the person's deny rules.
    const wasEmpty = this.#seenEmpty;
    this.#seenEmpty = !content?.length;
    if (this.#seenEmpty && !wasEmpty) return false;
    if (Buffer.isBuffer(content) && Buffer.isBuffer(old) ? content.equals(old) : content === old) return false;
    this.#adopt(content);
    return true;
  }

  #read(): Content {
    try {
      return readSmallFile(this.path, MAX_SETTINGS_BYTES);
    } catch (error) {
      rethrowBug(error);
      return messageOf(error);
    }
  }

  #adopt(content: Content): void {
    this.#content = content;
    try {
      if (typeof content === 'string') throw new Fault(content);
      this.layer = this.#parse(this.path, content ? decodeText(content).text : '');
      this.problem = undefined;
    } catch (error) {
      rethrowBug(error);
      this.problem = { text: messageOf(error), keptLastGood: this.layer !== undefined };
    }
  }
}
