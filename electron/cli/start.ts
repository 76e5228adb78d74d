#!/usr/bin/env node
// Compiling the bundle would take longer than all the rest of a start, so the build keeps what V8 made of it.
import { existsSync, readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import vm from 'node:vm';
import { cacheFolder } from '../engine/base/folders.ts';

const COMMANDS = './commands.js';
const folder = import.meta.dirname;
const requireOutside = createRequire(import.meta.url);

/** A `require` that compiles the bundle's own files with V8's code for them. V8 ignores code that does not fit. */
function requireWith(code: Map<string, Buffer>): NodeJS.Require {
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
    const script = new vm.Script(Module.wrap(readFileSync(filename, 'utf8')), { filename, cachedData: code.get(name) });
    script.runInThisContext()(module.exports, require, module, filename, folder);
    return module.exports;
  }
  return require;
}

const built = join(folder, `node-${process.versions.node}-${process.arch}.code`);
if (existsSync(built)) {
  requireWith(deserialize(readFileSync(built)))(COMMANDS);
} else {
  // Another Node than the build's can keep code of its own, since version 22.
  (Module as { enableCompileCache?(folder: string): void }).enableCompileCache?.(
    join(cacheFolder(process.env), 'code'),
  );
  requireOutside(COMMANDS);
}
