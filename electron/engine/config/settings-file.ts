import type { SettingsFileView } from '#shared/api/settings.ts';
import type { Json } from '#shared/calls.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { JsonPath } from '#shared/json.ts';
import { decodeText } from '../base/text.ts';
import { editJson } from './json-edit.ts';
import { type Layer, parseSettings, parseSyntax } from './parse-settings.ts';
import { readSmallFile, replaceFile } from './text-file.ts';
import { MAX_SETTINGS_BYTES, WatchedFile } from './watched-file.ts';

/** One `config.jsonc`. */
export class SettingsFile extends WatchedFile<Layer> {
  constructor(path: string) {
    super(path, parseSettings);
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
      exists: this.exists,
      values: this.layer?.values ?? {},
      providers: this.layer?.settings.providers ?? {},
      externalAgents: this.layer?.settings.externalAgents ?? {},
      rules: this.layer?.settings.permissions.rules ?? [],
      notices: this.layer?.notices ?? [],
      problem: this.problem,
    };
  }
}
