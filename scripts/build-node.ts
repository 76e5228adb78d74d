import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import * as esbuild from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { englishZod, lazyPackages, pricesAsJson, rawText, slimUndici } from './bundle-plugins.ts';
import { writeLicences } from './licences.ts';

const WASM = [
  'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-bash/tree-sitter-bash.wasm',
  '@silvia-odwyer/photon-node/photon_rs_bg.wasm',
].map((name) => createRequire(import.meta.url).resolve(name));

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20.18',
  outdir: 'dist',
  external: ['electron', ...Object.keys(manifest.dependencies)],
  // Names are kept, so that a stack trace in the log can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  logLevel: 'warning',
} satisfies esbuild.BuildOptions;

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
  const { metafile } = await esbuild.build({
    ...common,
    entryPoints,
    outdir,
    format: 'esm',
    splitting: true,
    // Flat, so that every module finds workers and .wasm files beside `import.meta.url`.
    chunkNames: '[name]-[hash]',
    // The ES builds of packages without `exports` can be shaken, and jsonc-parser's other build cannot be bundled.
    mainFields: ['module', 'main'],
    // A CommonJS package looks for its .wasm file there.
    define: { __dirname: 'import.meta.dirname' },
    banner: {
      js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
    },
    plugins: [rawText, englishZod, pricesAsJson, slimUndici, lazyPackages(common.external)],
    metafile: true,
  });
  for (const file of WASM) copyFileSync(file, join(outdir, basename(file)));
  return metafile;
}

export async function build(): Promise<void> {
  mkdirSync('dist', { recursive: true });
  for (const name of readdirSync('dist')) if (name.endsWith('.js')) rmSync(join('dist', name));
  const workers = readdirSync('electron', { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.worker.ts'))
    .map((path) => ({ in: join('electron', path), out: basename(path, '.ts') }));

  const entryPoints = [{ in: 'electron/cli/main.ts', out: 'cli' }, { in: 'electron/main.ts', out: 'main' }, ...workers];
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
}
