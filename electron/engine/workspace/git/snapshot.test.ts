import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { initRepository } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { openCheckout } from './checkout.ts';
import { snapshot } from './snapshot.ts';

test.each([
  ['a folder that comes to ignore itself', 'mkdir s; echo k > s/key', 'echo "*" > s/.gitignore', 'd/a'],
  ['the person’s own ignore file', 'echo k > .env', 'mkdir -p ~/.config/git; echo .env > ~/.config/git/ignore', 'd/a'],
  [
    'a folder that becomes a repository',
    'mkdir s; echo k > s/key',
    'cd s; git init; git add .; git commit -m x',
    'd/a s',
  ],
  ['a folder that becomes a file', 'echo k > d/b', 'rm -r d; echo k > d', 'd'],
  [
    'a merge that stopped at a renamed folder',
    'git checkout -b o; echo n > d/new; git add .; git commit -m n; git checkout main; git mv d e; git commit -m mv',
    'git merge o || true',
    'e/a e/new',
  ],
])('a second snapshot follows %s', async (_, first, second, files) => {
  const rig = await startRig();
  initRepository(rig, { 'd/a': '1\n' });
  const env = { ...rig.env, XDG_CONFIG_HOME: undefined };
  const run = (command: string) => execSync(command, { cwd: rig.project, env, stdio: 'pipe' });
  run(first);
  const checkout = await openCheckout(rig.project, env);
  await snapshot(checkout);
  run(second);
  expect(rig.git('ls-tree', '-r', '--name-only', await snapshot(checkout)).split('\n')).toEqual(files.split(' '));
});
