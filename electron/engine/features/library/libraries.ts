import { isDeepStrictEqual } from 'node:util';
import type { Publish } from '#shared/push.ts';
import { discover, type Library } from './discover.ts';
import type { SourceDeps } from './sources.ts';

const FRESH_MS = 5000;

interface Deps extends SourceDeps {
  publish: Publish;
}

/** Hundreds of sessions ask for the same project's library, and share one scan. */
export class Libraries {
  readonly #deps: Deps;
  readonly #scans = new Map<string | undefined, { library: Promise<Library>; until: number }>();

  constructor(deps: Deps) {
    this.#deps = deps;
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
    // A scan that failed has already told those who asked for it.
    const [earlier] = await Promise.allSettled([last]);
    const before = earlier.status === 'fulfilled' ? earlier.value : undefined;
    const library = await discover(this.#deps, project, before);
    if (before && !isDeepStrictEqual(before.entries, library.entries)) {
      for (const topic of ['library', 'agents'] as const) this.#deps.publish({ type: 'stale', topic });
    }
    return library;
  }
}
