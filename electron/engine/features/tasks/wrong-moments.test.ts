import { expect, test } from 'vitest';
import { tasksAmong } from '#shared/tasks.ts';
import { after, initRepository, inTurns, landChanges, queueTasks, shell, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, gate, refuse, say } from '#testing/scripted-model.ts';

const writers = (names: string) => Object.fromEntries([...names].map((name) => [name, [write(name, name)]]));

async function withQueue(turns: Parameters<typeof inTurns>[0], settings = {}) {
  const rig = await startRig({ ...AUTO, ...settings });
  initRepository(rig, {});
  rig.model.script(inTurns(turns));
  const tasks = (id: string) => tasksAmong(rig.children(id));
  const states = (id: string) => tasks(id).map(({ task }) => task.state);
  const named = (id: string, name: string) => tasks(id).find(({ title }) => title === `Task ${name}`)?.id ?? '';
  return { rig, tasks, states, named };
}

test('Stop starts no further task, also while the lead is slow to stop', async () => {
  const lead = [queueTasks({ a: [], b: [] }), shell('touch ../running; sleep 30')];
  const a = [after(() => gate().opened, say('Never.'))];
  const { rig, states } = await withQueue({ lead, a }, { subagents: { concurrency: 1 } });
  const id = await rig.start();
  await expect.poll(() => rig.model.of('a').length > 0 && rig.has('../running')).toBe(true);
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect(states(id)).toEqual(['stuck', 'waiting']);
});

test('a task stays landed when a later question to it fails', async () => {
  const a = [write('a', ''), say('Done.'), refuse(400, 'no')];
  const { rig, tasks, named } = await withQueue({ lead: [queueTasks({ a: [] })], a });
  const id = await rig.run();
  await rig.call('sessions.send', { sessionId: named(id, 'a'), text: 'Why?' });
  await rig.idle(id);
  expect(tasks(id)).toMatchObject([{ status: { kind: 'failed' }, task: { state: 'landed', changed: true } }]);
});

test('the lead hears the answer of a task that changed nothing', async () => {
  const lead = [queueTasks({ a: [], b: [] })];
  const { rig } = await withQueue({ lead, a: [say('Which database?')], ...writers('b') });
  await rig.run();
  expect(rig.model.of('lead').at(-1)?.heard).toMatch(/1 of 2 tasks landed.*\n.*changed no files.*Which database\?/);
});

test('landing all that is finished leaves a skipped task out', async () => {
  const lead = [queueTasks({ a: [] }), say('Queued.'), say('It waits.'), landChanges()];
  const { rig, states, named } = await withQueue({ lead, ...writers('a') });
  const id = await rig.run('Go.', { holdLandings: true });
  await rig.call('tasks.skip', { sessionId: named(id, 'a') });
  await rig.call('changes.hold', { sessionId: id, hold: false });
  await rig.call('sessions.send', { sessionId: id, text: 'Land it all.' });
  await rig.idle(id);
  expect([states(id), rig.has('a')]).toEqual([['skipped'], false]);
});

test('a queue whose branch was discarded goes on in a new one, not in the person’s checkout', async () => {
  const { rig, states, named } = await withQueue({ a: [refuse(400, 'no')], ...writers('b') });
  const { id } = await rig.call('sessions.create', { project: rig.project, isolation: 'worktree' });
  const draft = (name: string, after: string[]) => ({
    id: name,
    after,
    description: `Task ${name}`,
    prompt: `@${name}`,
  });
  await rig.call('tasks.add', { sessionId: id, tasks: [draft('a', []), draft('b', ['a'])] });
  await rig.idle(id);
  await rig.call('worktrees.discard', { sessionId: id });
  await rig.call('tasks.skip', { sessionId: named(id, 'a') });
  await rig.idle(id);
  expect([states(id), rig.has('b')]).toEqual([['skipped', 'landed'], false]);
  expect(rig.git('log', '--format=%s', `main..${rig.session(id).worktree?.branch}`)).toBe('Task b');
});

test('deleting a stuck task frees what waited for it', async () => {
  const lead = [queueTasks({ a: [], b: ['a'] })];
  const { rig, states, named } = await withQueue({ lead, a: [refuse(400, 'no')], ...writers('b') });
  const id = await rig.run();
  await rig.call('sessions.delete', { sessionId: named(id, 'a') });
  await rig.idle(id);
  expect(states(id)).toEqual(['landed']);
});

test('a wait for any subagent does not end at a task that has yet to start', async () => {
  const held = gate();
  const lead = [queueTasks({ a: [], b: ['a'] }), call(['wait_agents', { any: true }])];
  const { rig } = await withQueue({ lead, a: [after(() => held.opened, write('a', ''))], ...writers('b') });
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status.kind).toBe('waiting');
  held.open();
  await rig.idle(id);
  expect(rig.model.of('lead')[2]?.results.at(-1)).toContain('(Task a) is a task: landed');
});

test('quitting breaks off a landing’s checks, and the task lands after Resume', async () => {
  const checks = [
    'case "$PWD" in *landing_*) cd "$COPPICE_HOME/.."; touch checking; until [ -e go ]; do sleep 0.05; done;; esac',
  ];
  const a = [after(async () => rig.put('mine', ''), write('a', ''))];
  const { rig, states } = await withQueue({ lead: [queueTasks({ a: [] })], a }, { checks });
  const id = await rig.start();
  await expect.poll(() => rig.has('../checking')).toBe(true);
  await rig.restart();
  expect(rig.has('a')).toBe(false);
  rig.put('../go', '');
  await rig.call('sessions.resume', { sessionId: id });
  await rig.idle(id);
  expect([states(id), rig.has('a')]).toEqual([['landed'], true]);
});
