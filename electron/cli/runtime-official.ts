import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { cached } from './runtime-cache.ts';

export const OFFICIAL_VERSION = manifest.devDependencies.electron;

/**
 * Runs the `electron` package's own installer, which checks the download against the sums that it ships with.
 * It unpacks beside itself, so it runs as a copy in the cache: a global install is often not the person's to write.
 */
export async function getOfficial(
  env: NodeJS.ProcessEnv,
  say: (line: string) => void,
): Promise<{ folder: string; executable: string }> {
  const home = await cached(env, `electron-${OFFICIAL_VERSION}-${process.arch}`, async (scratch) => {
    say(`Downloading Electron ${OFFICIAL_VERSION}…`);
    const installer = createRequire(import.meta.url).resolve('electron/install.js');
    const copy = join(scratch, 'electron');
    mkdirSync(copy);
    for (const name of ['install.js', 'package.json', 'checksums.json']) {
      copyFileSync(join(dirname(installer), name), join(copy, name));
    }
    const NODE_PATH = createRequire(installer).resolve.paths('@electron/get')?.join(delimiter);
    const { status, stderr } = spawnSync(process.execPath, ['--no-warnings', join(copy, 'install.js')], {
      env: { ...env, NODE_PATH },
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(/^\w*Error: (.*?)\.?$/m.exec(stderr)?.[1] ?? 'its installer failed');
    return copy;
  });
  const folder = join(home, 'dist');
  return { folder, executable: join(folder, readFileSync(join(home, 'path.txt'), 'utf8')) };
}
