import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Fault } from '#shared/errors.ts';

/** Runs a program on this terminal, and throws unless it exits 0. */
export function run([program = '', ...args]: string[], options: SpawnSyncOptions = {}): void {
  const { status, signal, error } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (status !== 0) throw new Fault(`${[program, ...args].join(' ')} failed: ${error?.message ?? signal ?? status}`);
}

/** The command line of an installed package's program. npm's own shims need a shell on Windows. */
export function tool(name: string, bin = name): string[] {
  const manifest = join('node_modules', name, 'package.json');
  const bins = JSON.parse(readFileSync(manifest, 'utf8')).bin;
  return [process.execPath, join(dirname(manifest), typeof bins === 'string' ? bins : bins[bin])];
}

export const BUILD = [...tool('tsx'), 'scripts/build.ts'];

/** Runs a script's body. An expected failure prints its message and no stack. */
export async function script(body: () => Promise<void>): Promise<void> {
  try {
    await body();
  } catch (error) {
    console.error(error instanceof Fault ? error.message : error);
    process.exit(1);
  }
}
