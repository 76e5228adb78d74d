#!/usr/bin/env node
// Compiling the bundle would take longer than all the rest of a start, so the build keeps what V8 made of it.
import { existsSync, readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import vm from 'node:vm';
import { crc32 } from 'node:zlib';
import { cacheFolder } from '../engine/base/folders.ts';

const COMMANDS = './commands.js';
const folder = import.meta.dirname;
const requireOutside = createRequire(import.meta.url);

/** V8's code by the checksum of its source. V8 itself would run damaged code, or that of any source of the same length. */
type Code = Map<number, Buffer>;

function readCode(file: string): Code | undefined {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const content = bytes.subarray(4);
  return content.length > 0 && crc32(content) === bytes.readUInt32BE() ? deserialize(content) : undefined;
}

/** A `require` that compiles the bundle's own files with V8's code for them. */
function requireWith(code: Code): NodeJS.Require {
  const modules = new Map<string, { exports: object }>();
  const require = Object.assign(
    (name: string) => (name.startsWith('./') ? load(name) : requireOutside(name)),
    requireOutside,
  );

  function load(name: string): object {
    const module = modules.get(name) ?? { exports: {} };
    if (modules.has(name)) return module.exports;
    modules.set(name, module);
    const filename = join(folder, name);
    const source = readFileSync(filename);
    const script = new vm.Script(Module.wrap(source.toString()), { filename, cachedData: code.get(crc32(source)) });
    script.runInThisContext()(module.exports, require, module, filename, folder);
    return module.exports;
  }
  return require;
}

const built = readCode(join(folder, `node-${process.versions.node}-${process.arch}.code`));
if (built) {
  requireWith(built)(COMMANDS);
} else {
  // Another Node than the build's can keep code of its own, since version 22.
  (Module as { enableCompileCache?(folder: string): void }).enableCompileCache?.(
    join(cacheFolder(process.env), 'code'),
  );
  requireOutside(COMMANDS);
}
