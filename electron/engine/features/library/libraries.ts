import { isDeepStrictEqual } from 'node:util';
import type { Core } from '../../core.ts';
import { discover, type Library } from './discover.ts';

const FRESH_MS = 5000;

/** Hundreds of sessions ask for the same project's library, and share one scan. */
export class Libraries {
  readonly #core: Core;
  readonly #scans = new Map<string | undefined, { library: Promise<Library>; until: number }>();

  constructor(core: Core) {
    this.#core = core;
  }

  of(project: string | undefined): Promise<Library> {
    const scan = this.#scans.get(project);
    if (scan && scan.until > performance.now()) return scan.library;
    const library = this.#rescan(project, scan?.library);
    this.#scans.set(project, { library, until: performance.now() + FRESH_MS });
    return library;
  }

  /** The next look reads the folders again. */
  expire(): void {
    for (const scan of this.#scans.values()) scan.until = 0;
  }

  async #rescan(project: string | undefined, last: Promise<Library> | undefined): Promise<Library> {
    const before = await last?.catch(() => undefined);
    const library = await discover(this.#core, project, before);
    if (before && !isDeepStrictEqual(before.entries, library.entries)) {
      for (const topic of ['library', 'agents'] as const) this.#core.publish({ type: 'stale', topic });
    }
    return library;
  }
}
