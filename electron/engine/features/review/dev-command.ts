import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';

const manifestSchema = z.object({ scripts: z.record(z.string(), z.unknown()) });
const LOCKFILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
/** These ignore the variable PORT. A script's further arguments go to its last command. */
const TAKES_FLAG = /(^|&& *)(vite|astro|ng|wrangler|webpack(-dev-server)?|storybook)( [^&|;]*)?$/;

function fromManifest(folder: string, root: string): string | undefined {
  const file = join(folder, 'package.json');
  const { scripts = {} } = (existsSync(file) && manifestSchema.safeParse(parse(readFileSync(file, 'utf8'))).data) || {};
  const name = ['dev', 'serve', 'start'].find((one) => scripts[one]);
  if (!name) return undefined;
  const isThere = ([lockfile]: [string, string]): boolean =>
    [folder, root].some((at) => existsSync(join(at, lockfile)));
  const [, manager = 'npm'] = Object.entries(LOCKFILES).find(isThere) ?? [];
  const flag = TAKES_FLAG.test(String(scripts[name])) ? `${manager === 'npm' ? ' --' : ''} --port $PORT` : '';
  return `${manager} run ${name}${flag}`;
}

/** The command that serves the project in `folder` on `$PORT`, going by its files. `root` is its checkout. */
export function devCommandIn(folder: string, root: string): string | undefined {
  const django = existsSync(join(folder, 'manage.py')) ? 'python3 manage.py runserver $PORT' : undefined;
  return fromManifest(folder, root) ?? django;
}
