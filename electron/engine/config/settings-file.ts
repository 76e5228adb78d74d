import type { SettingsFileView } from '#shared/api/settings.ts';
import type { Json } from '#shared/calls.ts';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { JsonPath } from '#shared/json.ts';
import { decodeText } from '../base/text.ts';
import { editJson } from './json-edit.ts';
import { type Layer, parseSettings, parseSyntax } from './parse-settings.ts';
import { readSmallFile, replaceFile } from './text-file.ts';

export const MAX_SETTINGS_BYTES = 1024 * 1024;

/** The bytes, nothing for a missing file, or why it cannot be read. */
type Content = Buffer | undefined | string;

/** One `config.jsonc`, and the last thing it said that was valid. */
export class SettingsFile {
  readonly path: string;
  /** Missing if the file has never been valid in this process. */
  layer: Layer | undefined;
  problem: string | undefined;
  #content: Content;
  #seenEmpty = false;

  constructor(path: string) {
    this.path = path;
    this.#adopt(this.#read());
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

  /** Edits what is on disk now, and only if the result is valid and `check` does not throw. */
  set(path: JsonPath, value: Json | undefined, check?: (next: Layer) => void): void {
    const decoded = decodeText(readSmallFile(this.path, MAX_SETTINGS_BYTES) ?? Buffer.alloc(0));
    try {
      parseSyntax(this.path, decoded.text);
      const text = editJson(decoded.text, path, value);
      if (text === decoded.text) return;
      const next = parseSettings(this.path, text);
      check?.(next);
      const kept = decoded.encode(text);
      // A legacy encoding cannot hold every character.
      const bytes = decodeText(kept).text === text ? kept : Buffer.from(text);
      if (bytes.length > MAX_SETTINGS_BYTES)
        throw new Fault(`${this.path} would be larger than the limit of ${MAX_SETTINGS_BYTES / 1024} KB.`);
      replaceFile(this.path, bytes);
    } catch (error) {
      throw new Fault(`Nothing was saved. ${messageOf(error)}`, 'settings');
    }
  }

  view(): SettingsFileView {
    return {
      path: this.path,
      exists: this.#content !== undefined,
      values: this.layer?.values ?? {},
      providers: this.layer?.settings.providers ?? {},
      externalAgents: this.layer?.settings.externalAgents ?? {},
      rules: this.layer?.settings.permissions.rules ?? [],
      notices: this.layer?.notices ?? [],
      problem: this.problem === undefined ? undefined : { text: this.problem, keptLastGood: this.layer !== undefined },
    };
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
      this.layer = parseSettings(this.path, content ? decodeText(content).text : '');
      this.problem = undefined;
    } catch (error) {
      rethrowBug(error);
      this.problem = messageOf(error);
    }
  }
}
