import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeScratch, put } from '#testing/scratch.ts';
import { needSystemPackages } from './system.ts';

test.runIf(process.platform === 'linux')('root gets missing packages installed, and anyone else the command', () => {
  const { root, remove } = makeScratch();
  const calls = join(root, 'calls');
  const programs = { 'apt-get': `echo "$*" >> '${calls}'`, 'apt-cache': '[ "$2" = librenamedt64 ] && echo known' };
  for (const [name, body] of Object.entries(programs)) {
    put(join(root, name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(root, name), 0o755);
  }
  vi.stubEnv('PATH', [root, process.env.PATH].join(delimiter));
  const getuid = vi.spyOn(process, 'getuid').mockReturnValue(1000);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    getuid.mockRestore();
    remove();
  });
  const packages = { dash: 'sh', libc6: 'libc.so.6', absent: 'no-such-program', librenamed: 'librenamed.so.1' };
  const install = 'install -y --no-install-recommends absent librenamedt64';

  expect(() => needSystemPackages(packages)).toThrow(`sudo apt-get update && sudo apt-get ${install}`);
  expect(existsSync(calls)).toBe(false);
  getuid.mockReturnValue(0);
  needSystemPackages(packages);
  expect(readFileSync(calls, 'utf8')).toBe(`update\n${install}\n`);
});
