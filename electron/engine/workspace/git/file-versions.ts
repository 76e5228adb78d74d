import type { Checkout } from './checkout.ts';
import { writeBlob } from './merge.ts';
import { readRaw } from './plain-folder.ts';
import { isFile, snapshotPaths } from './snapshot.ts';
import { type Entries, type Entry, modeOf } from './trees.ts';

/** Bytes that git may convert on the way in, although it left an earlier version of the file alone. */
const CONVERTIBLE = ['\r', '$Id'];

/** `snapshotPaths` for files that are edited again and again. It spares most processes once git has stored a file verbatim. */
export class FileVersions {
  readonly #verbatim = new Map<string, NonNullable<Entry>>();
  #gitDir = '';

  async of(checkout: Checkout, paths: readonly string[]): Promise<Entries> {
    if (!checkout.repository) return snapshotPaths(checkout, paths);
    // The same path may be another repository's once one is made around or inside the folder.
    if (checkout.gitDir !== this.#gitDir) this.#verbatim.clear();
    this.#gitDir = checkout.gitDir;
    const entries: Entries = new Map();
    for (const path of paths) entries.set(path, await this.#known(checkout, path));
    const unknown = paths.filter((path) => !entries.get(path));
    for (const [path, entry] of await snapshotPaths(checkout, unknown)) {
      entries.set(path, entry);
      const raw = entry && (await readRaw(checkout.root, path));
      // A filter may pass an empty file and change any other.
      if (raw?.bytes.length && raw.entry === entry) this.#verbatim.set(path, raw.entry);
      else this.#verbatim.delete(path);
    }
    return entries;
  }

  async #known(checkout: Checkout, path: string): Promise<Entry> {
    const last = this.#verbatim.get(path);
    if (!last || !isFile(checkout.root, path)) return null;
    const { bytes, entry } = await readRaw(checkout.root, path);
    if (entry === last) return entry;
    if (modeOf(entry) !== modeOf(last) || CONVERTIBLE.some((text) => bytes.includes(text))) return null;
    await writeBlob(checkout, modeOf(entry), bytes);
    this.#verbatim.set(path, entry);
    return entry;
  }
}
