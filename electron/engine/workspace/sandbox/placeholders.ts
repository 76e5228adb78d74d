import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { rethrowBug } from '#shared/errors.ts';
import type { Placeholder } from './layout.ts';

export function putPlaceholder({ path, text }: Placeholder): void {
  if (existsSync(path)) return;
  if (text === undefined) return void mkdirSync(path, { recursive: true });
  // Git gives up on a file that it finds half written. Whatever has the draft's name could be a link.
  const draft = `${path}.${process.pid}.tmp`;
  rmSync(draft, { force: true, recursive: true });
  writeFileSync(draft, text, { flag: 'wx' });
  renameSync(draft, path);
}

/** Leaves one that the person has since filled. */
export function removePlaceholder({ path, text }: Placeholder): void {
  try {
    if (text === undefined) rmdirSync(path);
    else if (readFileSync(path, 'utf8') === text) rmSync(path);
  } catch (error) {
    rethrowBug(error);
  }
}
