import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Parser } from 'web-tree-sitter';

/** The build puts the file beside the bundle; unbuilt, it is in its package. */
function readWasm(name: string): Promise<Buffer> {
  const built = new URL(basename(name), import.meta.url);
  return readFile(existsSync(built) ? built : createRequire(import.meta.url).resolve(name));
}

async function load(): Promise<Parser> {
  // Optimising the grammar's one huge function takes a second of CPU, which the process waits for before it exits.
  setFlagsFromString('--liftoff-only');
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init({ wasmBinary: await readWasm('web-tree-sitter/web-tree-sitter.wasm') });
  return new Parser().setLanguage(await Language.load(await readWasm('tree-sitter-bash/tree-sitter-bash.wasm')));
}

let loading: Promise<Parser> | undefined;

export function bashParser(): Promise<Parser> {
  loading ??= load();
  return loading;
}
