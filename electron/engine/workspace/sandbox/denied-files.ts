import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, rethrowBug } from '#shared/errors.ts';

const MAX_FOLDERS = 50_000;
const SKIPPED = ['.git', 'node_modules'];

/** What the deny rules keep from a real path, if anything. Whatever may not be read may not be written either. */
export type Denies = (real: string) => 'read' | 'write' | undefined;

type Denied = [path: string, use: 'read' | 'write'];

interface Listing {
  changedAt: number;
  denied: Denied[];
  folders: string[];
}

/** Finds what one set of rules denies. A folder is listed again only once it has changed. */
export class DeniedFiles {
  readonly #listings = new Map<string, Listing>();

  under(start: string, denies: Denies): Denied[] {
    const whole = denies(start);
    if (whole === 'read') return [[start, whole]];
    const found: Denied[] = whole ? [[start, whole]] : [];
    const folders = [start];
    for (const folder of folders) {
      const listing = this.#list(folder, denies);
      found.push(...(listing?.denied ?? []));
      if (folders.push(...(listing?.folders ?? [])) > MAX_FOLDERS) {
        throw new Fault(
          `The command was not run: ${start} has over ${MAX_FOLDERS} folders, too many to search for what the deny rules hide.`,
        );
      }
    }
    return found;
  }

  #list(folder: string, denies: Denies): Listing | undefined {
    try {
      const changedAt = statSync(folder).ctimeMs;
      const last = this.#listings.get(folder);
      if (last?.changedAt === changedAt) return last;
      const listing: Listing = { changedAt, denied: [], folders: [] };
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        const use = denies(path);
        if (use) listing.denied.push([path, use]);
        if (use !== 'read' && entry.isDirectory() && !SKIPPED.includes(entry.name)) listing.folders.push(path);
      }
      // The clock of a disk is coarse, so a change in this same moment would not show.
      if (Date.now() - changedAt > 50) this.#listings.set(folder, listing);
      return listing;
    } catch (error) {
      return rethrowBug(error);
    }
  }
}
