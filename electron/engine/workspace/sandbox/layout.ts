import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { realPath } from '../../base/paths.ts';

/**
 * What a confined command finds at a path. `hidden` looks empty, and `denied` refuses to be read. What is written to
 * `scratch` is gone when the command ends. `temp` shows the session's own temp folder instead.
 */
export type Use = 'read' | 'write' | 'hidden' | 'denied' | 'scratch' | 'temp';

/** Stands at a protected path that does not exist, since only what exists can be mounted over. No text means a folder. */
export interface Placeholder {
  path: string;
  text?: string;
}

/** A loop of links leads nowhere, so there is nothing to show or guard at its end. */
function resolved(path: string): string | undefined {
  try {
    return realPath(path);
  } catch (error) {
    return rethrowBug(error);
  }
}

/** The files as one command sees them. The deepest entry decides, and what none covers can be read. */
export class Layout {
  readonly placeholders: Placeholder[] = [];
  readonly #uses = new Map<string, Use>();
  readonly #isPlaceholder: (path: string) => boolean;

  /** `isPlaceholder` knows those that running commands have put there. */
  constructor(isPlaceholder: (path: string) => boolean) {
    this.#isPlaceholder = isPlaceholder;
  }

  /** Folders come before what is in them. */
  entries(): [path: string, use: Use][] {
    return [...this.#uses].sort(([a], [b]) => a.length - b.length);
  }

  useOf(real: string): Use {
    return this.#uses.get(real) ?? (dirname(real) === real ? 'read' : this.useOf(dirname(real)));
  }

  /** Only for a path that no command can have replaced with a link. */
  set(path: string, use: Use): void {
    const real = resolved(path);
    if (real && existsSync(real)) this.#uses.set(real, use);
  }

  /** Makes something readable that lies in a hidden folder. */
  show(path: string): void {
    if (!this.#isVisible(resolved(path))) this.set(path, 'read');
  }

  hide(path: string, use: 'hidden' | 'denied' = 'hidden'): void {
    const real = resolved(path);
    if (real && this.#isVisible(real) && existsSync(real)) this.#pin(real, use);
  }

  /** Keeps a path from being changed and, given `ifMissing`, from being made. */
  protect(path: string, ifMissing?: Pick<Placeholder, 'text'>): void {
    const real = resolved(path);
    if (!real || this.useOf(real) !== 'write') return;
    if (!existsSync(real)) {
      if (!ifMissing) return;
      if (!existsSync(dirname(real))) return void this.protect(dirname(real), {});
    }
    if (ifMissing && (!existsSync(real) || this.#isPlaceholder(real)))
      this.placeholders.push({ path: real, ...ifMissing });
    this.#pin(real, 'read');
  }

  #isVisible(real: string | undefined): boolean {
    return real !== undefined && ['read', 'write'].includes(this.useOf(real));
  }

  /** Renaming a folder above it would carry the path out of reach, and a folder with an entry cannot be renamed. */
  #pin(real: string, use: Use): void {
    for (let above = dirname(real); this.useOf(above) === 'write' && !this.#uses.has(above); above = dirname(above)) {
      this.#uses.set(above, 'write');
    }
    this.#uses.set(real, use);
  }
}
