import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import type { Host } from './host.ts';

const MAX_FILE_BYTES = 2 ** 20;
const MAX_ENTRY_CHARS = 16_000;
const OLDER_FILES = 2;

/** Catches keys that the process was never told of, such as one that an error message quotes. */
const KEY_SHAPES = /\b(?:sk-[\w-]{16,}|AIza[\w-]{30,})|(?<=\bBearer )[\w.~+/=-]{8,}|(?<=:\/\/)[^\s/@:]+:[^\s/@]+(?=@)/g;

export interface Log {
  path: string;
  /** A full disk must not turn one failure into two. */
  write: Host['log'];
  tail(lines: number): string;
}

/** Touches the disk only when written to. Several processes may share the file, so it is opened for each entry. */
export function openLog(dataFolder: string, redact: (text: string) => string): Log {
  const folder = join(dataFolder, 'logs');
  const file = (age: number): string => join(folder, age === 0 ? 'coppice.log' : `coppice.${age}.log`);
  const sizeOf = (age: number): number => statSync(file(age), { throwIfNoEntry: false })?.size ?? 0;
  const clean = (text: string): string => redact(text).replace(KEY_SHAPES, '[key removed]');

  function rotate(): void {
    for (let age = OLDER_FILES; age > 0; age--) if (sizeOf(age - 1) > 0) renameSync(file(age - 1), file(age));
  }

  return {
    path: file(0),
    write(level, text): void {
      // Indented, so that text from outside cannot pass for an entry of its own.
      const body = clean(text).slice(0, MAX_ENTRY_CHARS).replaceAll('\n', '\n  ');
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        if (sizeOf(0) >= MAX_FILE_BYTES) rotate();
        appendFileSync(file(0), `${new Date().toISOString()} ${process.pid} ${level} ${body}\n`, { mode: 0o600 });
      } catch (error) {
        rethrowBug(error);
      }
    },
    tail(lines): string {
      const text = [1, 0].map((age) => (sizeOf(age) > 0 ? readFileSync(file(age), 'utf8') : '')).join('');
      return clean(text.trimEnd().split('\n').slice(-lines).join('\n'));
    },
  };
}
