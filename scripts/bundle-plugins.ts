import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import type * as esbuild from 'esbuild';

/** Vite's `?raw` suffix, so that a module reads the same under Vitest and in the bundle. */
export const rawText: esbuild.Plugin = {
  name: 'raw-text',
  setup(build): void {
    build.onResolve({ filter: /^\..*\?raw$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.slice(0, -'?raw'.length)),
      namespace: 'raw',
    }));
    build.onLoad({ filter: /./, namespace: 'raw' }, ({ path }) => ({ contents: readFileSync(path), loader: 'text' }));
  },
};

/** zod's `z` carries every translation of its messages, which would be parsed at each start. */
export const englishZod: esbuild.Plugin = {
  name: 'english-zod',
  setup(build): void {
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

const CATALOGUE = /(?<=^const \w+ = )\[\n.*?\n\]/s;
const PROSE = new Set(['description', 'price_comments', 'pricing_urls']);

/** The price catalogue is one literal of 38,000 lines. Compiling it holds up every agent; parsing it as JSON does not. */
export const pricesAsJson: esbuild.Plugin = {
  name: 'prices-as-json',
  setup(build): void {
    build.onLoad({ filter: /genai-prices[\\/]dist[\\/]index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const literal = CATALOGUE.exec(source)?.[0];
      if (!literal) throw new Error(`${path} no longer begins with its catalogue.`);
      const json = JSON.stringify(runInNewContext(literal), (key, value) => (PROSE.has(key) ? undefined : value));
      return { contents: source.replace(CATALOGUE, () => `JSON.parse(${JSON.stringify(json)})`) };
    });
  },
};

/**
 * A CommonJS package that esbuild splits off has only a default export, so `import()` would give less in the bundle
 * than in the source. Each is loaded through a module that exports the names that Node finds in it.
 */
export function lazyPackages(external: string[]): esbuild.Plugin {
  return {
    name: 'lazy-packages',
    setup(build): void {
      build.onResolve({ filter: /^[^.#]/ }, ({ path, kind, importer }) => {
        const ours = kind === 'dynamic-import' && !importer.includes('node_modules');
        if (!ours || isBuiltin(path) || external.includes(path)) return undefined;
        return { path: `${path}.mjs`, namespace: 'package', pluginData: path };
      });
      build.onLoad({ filter: /./, namespace: 'package' }, async ({ pluginData: name }) => {
        const names = Object.keys(await import(name)).filter((key) => /^(?!__esModule$)[\w$]+$/.test(key));
        return { contents: `export { ${names.join(', ')} } from '${name}';`, resolveDir: '.' };
      });
    },
  };
}
