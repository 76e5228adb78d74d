import { resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import * as vite from 'vite';
import { writeLicences } from './licences.ts';

export async function build(): Promise<void> {
  const outDir = resolve('dist/renderer');
  const bundled = new Set<string>();
  const listSources: vite.Plugin = {
    name: 'list-sources',
    generateBundle(_options, bundle): void {
      for (const output of Object.values(bundle)) {
        const sources = output.type === 'chunk' ? output.moduleIds : output.originalFileNames;
        for (const source of sources) bundled.add(resolve('renderer', source.replace(/^\0/, '')));
      }
    },
  };
  await vite.build({
    configFile: false,
    root: 'renderer',
    logLevel: 'warn',
    plugins: [react(), listSources],
    worker: { format: 'es', plugins: () => [listSources] },
    build: {
      outDir,
      emptyOutDir: true,
      target: 'chrome130',
      modulePreload: { polyfill: false },
      reportCompressedSize: false,
      // The files come from the disk, not over a network.
      chunkSizeWarningLimit: 4000,
    },
  });
  writeLicences(resolve(outDir, 'THIRD-PARTY-LICENSES.txt'), [...bundled]);
}
