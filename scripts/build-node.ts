import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import * as esbuild from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { englishZod, lazyPackages, pricesAsJson, rawText } from './bundle-plugins.ts';
import { keepCompiledCode } from './compiled-code.ts';
import { writeLicences } from './licences.ts';

const { resolve } = createRequire(import.meta.url);
const WASM = [
  'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-bash/tree-sitter-bash.wasm',
  '@silvia-odwyer/photon-node/photon_rs_bg.wasm',
].map((name) => resolve(name));

const compact = {
  target: 'node20.18',
  // Names are kept, so that a stack trace in the log can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  logLevel: 'warning',
} satisfies esbuild.CommonOptions;

const common = {
  bundle: true,
  platform: 'node',
  outdir: 'dist',
  // The package that finds ripgrep is an ES module, which Electron's Node may be too old to `require`.
  external: ['electron', ...Object.keys(manifest.dependencies).filter((name) => name !== '@vscode/ripgrep')],
  ...compact,
} satisfies esbuild.BuildOptions;

/** V8's code can be kept only for scripts, and esbuild splits only ES modules, so each part is converted afterwards. */
async function toCommonJs(source: string): Promise<string> {
  const { code } = await esbuild.transform(source, {
    ...compact,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__url', 'import.meta.dirname': '__dirname' },
    banner: source.includes('import.meta.url')
      ? "'use strict';const __url=require('node:url').pathToFileURL(__filename).href;"
      : "'use strict';",
  });
  return code;
}

/** Workers, and what our sources load with `import()`, each with a part of its path. A test loads them all. */
function lazyModules({ inputs, outputs }: esbuild.Metafile): Record<string, string> {
  const chunks = new Map(Object.entries(outputs).map(([file, { entryPoint }]) => [entryPoint, file]));
  const lazy = Object.entries(inputs)
    .filter(([source]) => !source.includes('node_modules'))
    .flatMap(([, { imports }]) => imports)
    .filter(({ kind, path }) => kind === 'dynamic-import' && !isBuiltin(path));
  const workers = Object.keys(inputs).filter((path) => path.endsWith('.worker.ts'));
  const paths = [...lazy.map(({ path }) => path), ...workers];
  return Object.fromEntries(paths.map((path) => [path, chunks.get(path) ?? `node_modules/${path}/`]));
}

/** Bundles modules that hold the engine. `outdir` must be able to import the native packages. */
export async function bundle(entryPoints: { in: string; out: string }[], outdir: string): Promise<esbuild.Metafile> {
  const { metafile, outputFiles } = await esbuild.build({
    ...common,
    entryPoints,
    outdir,
    format: 'esm',
    splitting: true,
    // Flat, so that every module finds workers and .wasm files beside `import.meta.url`.
    chunkNames: '[name]-[hash]',
    // The ES builds of packages without `exports` can be shaken, and jsonc-parser's other build cannot be bundled.
    mainFields: ['module', 'main'],
    // Its ES build declares a `require` of its own, which would hide the real one in a script.
    alias: { 'web-tree-sitter': resolve('web-tree-sitter') },
    plugins: [rawText, englishZod, pricesAsJson, lazyPackages(common.external)],
    metafile: true,
    write: false,
  });
  await Promise.all(outputFiles.map(async ({ path, text }) => writeFileSync(path, await toCommonJs(text))));
  writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
  for (const file of WASM) copyFileSync(file, join(outdir, basename(file)));
  return metafile;
}

export async function build(): Promise<void> {
  mkdirSync('dist', { recursive: true });
  for (const name of readdirSync('dist')) if (/\.(js|code)$/.test(name)) rmSync(join('dist', name));
  const workers = readdirSync('electron', { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.worker.ts'))
    .map((path) => ({ in: join('electron', path), out: basename(path, '.ts') }));

  const entryPoints = [
    { in: 'electron/cli/start.ts', out: 'cli' },
    { in: 'electron/cli/main.ts', out: 'commands' },
    { in: 'electron/main.ts', out: 'main' },
    ...workers,
  ];
  const metafile = await bundle(entryPoints, 'dist');
  // A sandboxed preload cannot be an ES module.
  await esbuild.build({
    ...common,
    entryPoints: ['electron/preload.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  });

  copyFileSync('assets/icon.png', 'dist/icon.png');
  chmodSync('dist/cli.js', 0o755);
  writeFileSync('dist/.lazy.json', JSON.stringify(lazyModules(metafile)));
  writeLicences('dist/THIRD-PARTY-LICENSES.txt', [...Object.keys(metafile.inputs), ...WASM]);
  await keepCompiledCode();
}
