import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch } from '#testing/scratch.ts';
import manifest from '../../package.json' with { type: 'json' };

test('kept code that is damaged, or older than its source, is not run', () => {
  const { project, path, read, put, env, remove } = makeScratch();
  onTestFinished(remove);
  cpSync('dist', project, { recursive: true, filter: (from) => !/renderer|wasm/.test(from) });
  const version = () => execFileSync(process.execPath, [path('cli.js'), '--version'], { env, encoding: 'utf8' }).trim();
  const named = (end: string) => readdirSync(project).filter((name) => name.endsWith(end));
  const other = manifest.version.replace(/\d/g, '7');
  for (const name of named('.js')) put(name, read(name).replace(`"${manifest.version}"`, `"${other}"`));
  expect(version()).toBe(other);

  const file = path(named('.code')[0] ?? expect.unreachable());
  const whole = readFileSync(file);
  for (const damaged of ['', whole.subarray(0, 1000), Buffer.from(whole).fill(0, 100, 5000)]) {
    writeFileSync(file, damaged);
    expect(version()).toBe(other);
  }
});
