// `npm run build [-- node|window]`. A part whose sources have not changed is left as it is.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const parts = {
  node: { sources: 'electron', load: () => import('./build-node.ts') },
  window: { sources: 'renderer', load: () => import('./build-window.ts') },
};
const COMMON_SOURCES = ['shared', 'assets', 'scripts', 'package.json', 'package-lock.json'];

function describe(path: string): string[] {
  const stats = statSync(path);
  if (stats.isDirectory()) return readdirSync(path).flatMap((name) => describe(join(path, name)));
  return /\.test\.tsx?$/.test(path) ? [] : [`${path} ${stats.size} ${stats.mtimeMs}`];
}

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(parts, name));
if (unknown) {
  console.error(`There is no part "${unknown}". Name "node", "window" or neither.`);
  process.exit(2);
}

await Promise.all(
  Object.entries(parts).map(async ([name, { sources, load }]) => {
    if (asked.length > 0 && !asked.includes(name)) return;
    const stamp = join('dist', `.${name}-sources`);
    const state = [sources, ...COMMON_SOURCES].flatMap(describe).join('\n');
    const fingerprint = createHash('sha256').update(state).digest('hex');
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint) return;
    rmSync(stamp, { force: true });
    await (await load()).build();
    writeFileSync(stamp, fingerprint);
  }),
);
