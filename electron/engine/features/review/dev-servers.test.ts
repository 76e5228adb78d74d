import { expect, test } from 'vitest';
import { initRepository, inTurns, isolate, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { makeScratch } from '#testing/scratch.ts';
import { devCommandIn } from './dev-command.ts';

const SERVER = `require('http').createServer((_, out) => out.end(require('fs').readFileSync('page.txt'))).listen(process.env.PORT, '127.0.0.1')`;
const read = (url: string) =>
  fetch(url).then(
    (response) => response.text(),
    () => 'refused',
  );

test('each worktree is served on its own port, once, unknown to its agent, until it lands', async () => {
  const rig = await startRig({ ...AUTO, devServer: `'${process.execPath}' server.cjs` });
  initRepository(rig, { 'server.cjs': SERVER });
  rig.model.script(
    inTurns({ lead: [isolate('one', 'two')], one: [write('page.txt', 'one')], two: [write('page.txt', 'two')] }),
  );
  const [one = '', two = ''] = rig.children(await rig.run()).map(({ id }) => id);
  const asked = rig.model.requests.length;
  const start = (sessionId: string) => rig.call('servers.start', { sessionId });
  const [first, again] = await Promise.all([start(one), start(one)]);
  const second = await start(two);
  expect([again, await read(first), await read(second)]).toEqual([first, 'one', 'two']);

  await rig.call('servers.stop', { sessionId: two });
  expect(await rig.call('servers.get', { sessionId: two })).toMatchObject({ state: 'stopped' });
  await rig.call('worktrees.land', { sessionIds: [one] });
  await expect.poll(() => rig.call('servers.get', { sessionId: one })).toBeUndefined();
  expect([await read(first), await read(second), rig.model.requests.length]).toEqual(['refused', 'refused', asked]);

  await rig.call('settings.set', { path: ['devServer'], value: 'echo No such module; exit 1' });
  await expect(start(two)).rejects.toThrow(/ended.\nNo such module$/);
});

test.for([
  [{ dev: 'vite', start: 'node .' }, undefined, 'npm run dev -- --port $PORT'],
  [{ dev: 'tsc && astro dev' }, 'pnpm-lock.yaml', 'pnpm run dev --port $PORT'],
  [{ start: 'node vite.js' }, 'yarn.lock', 'yarn run start'],
  [{ test: 'vitest' }, undefined, undefined],
  [{}, 'manage.py', 'python3 manage.py runserver $PORT'],
] as const)('the scripts %j beside %s are served with %s', async ([scripts, file, command], { onTestFinished }) => {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  scratch.put('package.json', `\ufeff${JSON.stringify({ scripts })}`);
  if (file) scratch.put(file, '');
  expect(devCommandIn(scratch.project, scratch.project)).toBe(command);
});
