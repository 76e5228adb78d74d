import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { makeScratch } from '#testing/scratch.ts';
import { exec, inWindow, playDemo, runDemoWithoutDisplay } from './demo.ts';

type Scratch = ReturnType<typeof makeScratch>;

/** Each puts what npm installs from in the scratch project, and returns the arguments that name it. */
const SOURCES: Record<string, (scratch: Scratch) => Promise<string[]>> = {
  'the packed tarball': async ({ project, path }) => {
    await exec(['npm', 'pack', '--pack-destination', project]);
    return readdirSync(project).map(path);
  },
  'a git URL': async ({ root, env }) => {
    // A copy, so that the test sees work that is not committed yet.
    const cwd = join(root, 'repository');
    const files = (await exec(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])).split('\0');
    for (const file of files.filter(existsSync)) cpSync(file, join(cwd, file));
    for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Copy']]) await exec(['git', ...args], { cwd, env });
    return ['--install-links', `git+${pathToFileURL(cwd)}`];
  },
};

for (const [name, prepare] of Object.entries(SOURCES)) {
  test(`a global install from ${name} runs the demo, window included, with its source gone`, async () => {
    const scratch = makeScratch();
    try {
      const prefix = join(scratch.root, 'prefix');
      const source = await prepare(scratch);
      await exec(['npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', ...source], {
        cwd: scratch.user,
      });
      for (const folder of [scratch.project, join(scratch.root, 'repository')])
        rmSync(folder, { recursive: true, force: true });
      expect(existsSync(join(prefix, 'lib/node_modules/coppice/node_modules/electron/install.js'))).toBe(true);

      const { DISPLAY, XAUTHORITY, COPPICE_ELECTRON, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env;
      const person = {
        cwd: scratch.user,
        env: { ...scratch.env, DISPLAY, XAUTHORITY, COPPICE_ELECTRON, XDG_CACHE_HOME },
      };
      const coppice = join(prefix, 'bin', 'coppice');
      await runDemoWithoutDisplay(coppice, person);
      await inWindow([coppice, '--demo'], person, playDemo);
    } finally {
      scratch.remove();
    }
  });
}
