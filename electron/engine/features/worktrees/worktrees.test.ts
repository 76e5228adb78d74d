import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  after,
  edit,
  initRepository,
  inTurns,
  isolate,
  numbered,
  shell,
  waitAgents,
  write,
} from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, delegate, gate, say } from '#testing/scripted-model.ts';

test('a worktree has uncommitted and named ignored files, its setup and ports of its own, and none of it counts as work', async () => {
  const rig = await startRig({
    worktrees: { copy: ['*.local', 'cache'], setup: 'echo $COPPICE_PORT-$COPPICE_PORT_LAST > ports' },
  });
  initRepository(rig, { '.gitignore': '*.local\ncache\nother\n', 'app/a.txt': 'old\n' });
  for (const name of ['a.txt', 'b.local', 'cache/deep/c', 'other']) rig.put(`app/${name}`, 'new\n');
  const options = { isolation: 'worktree', project: rig.path('app') };
  const [one, two] = (await Promise.all([rig.run('One.', options), rig.run('Two.', options)])).map(rig.session);
  const cwd = one?.cwd ?? '';

  expect(readdirSync(cwd).sort()).toEqual(['a.txt', 'b.local', 'cache', 'ports']);
  expect(['a.txt', 'cache/deep/c'].map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(['new\n', 'new\n']);
  expect([one, two].map((session) => readFileSync(join(session?.cwd ?? '', 'ports'), 'utf8')).sort()).toEqual([
    '21000-21009\n',
    '21010-21019\n',
  ]);
  expect(rig.git('rev-parse', one?.worktree?.branch ?? '')).toBe(rig.git('rev-parse', 'main'));
  expect(await rig.call('changes.list', { sessionId: one?.id ?? '' })).toMatchObject({ place: 'worktree', files: [] });
  expect((await rig.call('worktrees.list', {})).map(({ bytes }) => bytes > 30)).toEqual([true, true]);
});

test('a failed setup shows before any request, and leaves nothing behind', async () => {
  const rig = await startRig({ worktrees: { setup: 'echo no such package; exit 3' } });
  rig.git('init', '--quiet');
  const id = await rig.run('Begin.', { isolation: 'worktree' });
  expect(rig.session(id).status).toMatchObject({
    kind: 'failed',
    cause: expect.stringContaining('no such package\nExit code 3'),
  });
  expect([rig.model.requests, readdirSync(join(rig.home, 'worktrees')), rig.git('branch')]).toEqual([[], [], '']);
});

test('the first program of all, a setup command, inherits no key of a server or of an external agent', async () => {
  const settings = {
    worktrees: { setup: 'echo "$DOCS_TOKEN|$PEER_KEY|$PLAIN" > seen' },
    mcpServers: { docs: { command: 'true', env: { TOKEN: `\${DOCS_TOKEN}` } } },
    externalAgents: { peer: { command: 'true', env: { API_KEY: `\${PEER_KEY}` } } },
  };
  const env = { DOCS_TOKEN: 'docs-0123456789', PEER_KEY: 'peer-0123456789', PLAIN: 'kept' };
  const rig = await startRig(settings, { env });
  initRepository(rig, { 'a.txt': 'a\n' });
  const { cwd } = rig.session(await rig.run('Begin.', { isolation: 'worktree' }));
  expect(readFileSync(join(cwd, 'seen'), 'utf8')).toBe('||kept\n');
});

test('outside a repository isolation is refused, and adds no node', async () => {
  const rig = await startRig();
  await expect(rig.start('Begin.', { isolation: 'worktree' })).rejects.toThrow('is not in a git repository');
  rig.model.script([isolate('a')]);
  const id = await rig.run();
  expect(rig.model.of('lead')[1]?.results[0]).toContain('Isolation in a worktree needs git');
  expect(rig.children(id)).toEqual([]);
});

test('unlanded work cannot be deleted, and a follow-up to anyone who worked in a worktree gets a new one', async () => {
  const rig = await startRig();
  initRepository(rig, {});
  rig.model.script(
    inTurns({ lead: [call(delegate('kid')), waitAgents()], kid: [write('one', '1'), say('Done.'), write('two', '2')] }),
  );
  const id = await rig.run('Begin.', { isolation: 'worktree' });
  const kid = rig.children(id)[0]?.id ?? '';
  await expect(rig.call('sessions.delete', { sessionId: id })).rejects.toThrow('has work that has not landed');
  await rig.call('worktrees.land', { sessionIds: [id] });
  expect([rig.read('one'), rig.session(kid).cwd]).toEqual(['1', rig.project]);

  await rig.call('sessions.send', { sessionId: kid, text: 'More.' });
  await rig.idle(id);
  const { cwd } = rig.session(id);
  expect([rig.has('two'), readdirSync(cwd).sort()]).toEqual([false, ['.git', 'one', 'two']]);

  await rig.call('worktrees.discard', { sessionId: id });
  await rig.call('sessions.delete', { sessionId: id });
  expect([existsSync(cwd), rig.git('for-each-ref', '--format=%(refname)')]).toEqual([false, 'refs/heads/main']);
});

test('a worktree that was deleted from outside is replaced, and the person is told', async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': 'a' });
  const id = await rig.run('Begin.', { isolation: 'worktree' });
  rmSync(rig.session(id).cwd, { recursive: true });
  await rig.call('sessions.send', { sessionId: id, text: 'More.' });
  await rig.idle(id);
  expect(rig.events(id, 'notice')[0]?.text).toContain('was deleted outside Coppice');
  expect(existsSync(join(rig.session(id).cwd, 'a.txt'))).toBe(true);
});

test('a collision shows while both children work, both can be told, and it clears when one gives way', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered() });
  const [told, finish] = [gate(), gate()];
  rig.model.script(
    inTurns({
      lead: [isolate('one', 'two', 'far'), waitAgents()],
      one: [edit('a.txt', 'line 5\n', 'one\n'), after(() => finish.opened)],
      two: [
        shell("sed -i.bak 's/^line 5$/two/' a.txt"),
        after(() => told.opened, edit('a.txt', 'two\n', 'line 5\n')),
        after(() => finish.opened),
      ],
      far: [edit('a.txt', 'line 25\n', 'far\n')],
    }),
  );
  const id = await rig.start();
  await expect.poll(() => rig.children(id).filter(({ collisions }) => collisions)).toHaveLength(2);
  const [one, two] = rig.children(id);
  expect([one?.status.kind, two?.status.kind]).toEqual(['working', 'working']);
  expect(one?.collisions).toEqual([{ sessionId: two?.id, files: ['a.txt'] }]);
  expect(two?.collisions).toEqual([{ sessionId: one?.id, files: ['a.txt'] }]);

  await rig.call('worktrees.tellBoth', { sessionId: one?.id ?? '', otherId: two?.id ?? '' });
  told.open();
  await expect.poll(() => rig.children(id).filter(({ collisions }) => collisions)).toEqual([]);
  finish.open();
  await rig.idle(id);
  expect(rig.model.of('one').at(-1)?.heard).toMatch(
    /collide with those of "Task two".* a\.txt\. You were started first/,
  );
  expect(rig.model.of('two').at(-1)?.heard).toMatch(/collide with those of "Task one".* a\.txt\. Its work lands first/);
});
