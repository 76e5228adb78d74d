import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { startCliRig } from '#testing/cli.ts';
import { scriptedAgent, secondCoppice } from '#testing/external-agents.ts';
import { after, initRepository, inTurns, isolate, landChanges, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, chunk, delegate, frames, gate, say } from '#testing/scripted-model.ts';
import { identify } from '../../base/process-identity.ts';

const afar = (name: string, agent = 'one') => call(delegate(name, agent, { isolation: 'worktree' }));

/** Each worker has a home and a clone of its own, which stand for its machine. */
async function withWorkers(
  names: string[],
  settings = {},
  files = { 'a.txt': 'committed\n', '.gitignore': '*.log\n' },
) {
  const rig = await startRig(AUTO);
  initRepository(rig, files);
  const workers = names.map((name) => {
    const folder = join(rig.root, name);
    mkdirSync(folder);
    const cwd = join(folder, 'clone');
    rig.git('clone', '--quiet', '--no-local', '.', cwd);
    const { settings, pid } = secondCoppice(folder, rig.model.url, { model: `far/${name}` });
    return {
      name,
      pid,
      git: (...args: string[]) => rig.git('-C', cwd, ...args),
      settings: { ...settings, cwd, group: 'both' },
    };
  });
  const externalAgents = Object.fromEntries(workers.map(({ name, settings }) => [name, settings]));
  rig.configure({ model: 'scripted', ...AUTO, externalAgents, ...settings });
  const [one, two] = workers as [(typeof workers)[0], (typeof workers)[0]];
  return { rig, one, two };
}

test('a far child starts from the parent’s files, has a failed check sent back, lands, and leaves nothing there', async () => {
  const { rig, one } = await withWorkers(['one'], { checks: ['test ! -e bad'] });
  rig.put('newer.txt', 'committed later\n');
  rig.git('add', '.');
  rig.git('commit', '-qm', 'Newer');
  rig.put('a.txt', 'uncommitted\n');
  rig.put('large.bin', randomBytes(5 * 2 ** 20));
  const kid = [
    shell('git log --format=%s -1; cat a.txt newer.txt > b.txt; gzip large.bin; touch bad'),
    say('Done.'),
    shell('rm bad'),
  ];
  rig.model.script(inTurns({ lead: [afar('kid'), waitAgents(), landChanges()], kid }));
  const id = await rig.run();

  expect(rig.model.of('kid')[1]?.results[0]).toContain('Newer');
  expect(rig.read('b.txt')).toBe('uncommitted\ncommitted later\n');
  expect(['large.bin.gz', 'large.bin', 'bad'].map((name) => rig.has(name))).toEqual([true, false, false]);
  expect(rig.children(id)[0]).toMatchObject({ worktree: { state: 'landed' }, usage: { input: 400, output: 40 } });
  expect([one.git('status', '--short'), one.git('branch', '--format=%(refname:short)')]).toEqual(['', 'main']);
  expect(one.git('worktree', 'list')).not.toContain('\n');
});

test('an empty repository is given the history with its first task', async () => {
  const { rig, one } = await withWorkers(['one']);
  rig.git('init', '--quiet', '../empty');
  rig.configure({
    model: 'scripted',
    ...AUTO,
    externalAgents: { one: { ...one.settings, cwd: join(rig.root, 'empty') } },
  });
  rig.model.script(
    inTurns({ lead: [afar('kid'), waitAgents(), landChanges()], kid: [shell('git show HEAD:a.txt > b.txt')] }),
  );
  await rig.run();
  expect(rig.read('b.txt')).toBe('committed\n');
});

test('only what the far clone lacks is sent', async () => {
  const { rig, one } = await withWorkers(['one']);
  rig.put('a.txt', 'uncommitted\n');
  rig.model.script(inTurns({ lead: [afar('kid')] }));
  await rig.run();
  // The file and its tree, and the tree that keeps the worktree's base from being collected.
  expect(one.git('count-objects')).toMatch(/^3 objects/);
});

test('its changes show here while it works, and Stop keeps them', async () => {
  const { rig, one } = await withWorkers(['one']);
  const kid = [write('b.txt', 'half\n'), after(() => gate().opened)];
  rig.model.script(inTurns({ lead: [afar('kid')], kid }));
  const id = await rig.start();
  await expect.poll(() => rig.has(join('..', 'home', 'worktrees', rig.children(id)[0]?.id ?? '', 'b.txt'))).toBe(true);
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect(one.git('worktree', 'list')).not.toContain('\n');
  await rig.call('worktrees.land', { sessionIds: rig.children(id).map((child) => child.id) });
  expect(rig.read('b.txt')).toBe('half\n');
});

test('its subagents are sessions here, with their approvals and spending, and work that cannot come back is kept', async () => {
  const { rig, one } = await withWorkers(['one'], { permissions: { mode: 'edits' } });
  const kid = [isolate('grandchild'), waitAgents()];
  rig.model.script(inTurns({ lead: [afar('kid')], kid, grandchild: [shell('touch g.txt'), say('Touched.')] }));
  const id = await rig.start();
  await expect.poll(() => rig.requests()).toHaveLength(1);
  const [child] = rig.children(id);
  const [grandchild] = rig.children(child?.id ?? '');
  expect(grandchild).toMatchObject({ title: 'Task grandchild', requests: [{ subject: 'touch g.txt' }] });
  await rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer: { kind: 'allow' } });
  await rig.idle(id);

  expect(rig.session(grandchild?.id ?? '')).toMatchObject({ status: { kind: 'done' }, usage: { input: 200 } });
  expect(await rig.call('transcript.answer', { sessionId: grandchild?.id ?? '' })).toBe('Touched.');
  expect(rig.events(child?.id ?? '', 'call').filter(({ kind }) => kind === 'delegate')).toHaveLength(1);
  expect(rig.events(child?.id ?? '', 'notice').at(-1)?.text).toMatch(/was kept.*did not land: Task grandchild/);
  expect(one.git('worktree', 'list').split('\n')).toHaveLength(3);
});

test('far children cannot pass the budget together, and go on when it is raised', async () => {
  const { rig } = await withWorkers(['one', 'two'], { budget: { tokens: 60_000 } });
  let spent = 0;
  let endless = true;
  const lead = call(...['a', 'b'].map((name) => delegate(name, 'both', { isolation: 'worktree' })));
  rig.model.script(({ who, step, body }) => {
    if (who === 'lead') return [lead][step];
    if (!endless) return undefined;
    const usage = { prompt_tokens: Math.round(JSON.stringify(body).length / 5), completion_tokens: 10 };
    spent += usage.prompt_tokens + 10;
    const reading = { index: 0, id: `c${spent}`, function: { name: 'read_file', arguments: `{"path":"${spent}"}` } };
    return frames(chunk({ tool_calls: [reading] }), chunk({}, 'tool_calls'), { choices: [], usage }, '[DONE]');
  });
  const id = await rig.start();
  await expect.poll(() => rig.children(id).map(({ status }) => status.kind)).toEqual(['paused', 'paused']);
  expect(tokensOf(totalUsage(rig.children(id)))).toBe(spent);
  expect(spent).toBeLessThanOrEqual(60_000);
  expect(spent).toBeGreaterThan(40_000);

  endless = false;
  await rig.call('sessions.update', { sessionId: id, budget: { tokens: 200_000 } });
  await rig.idle(id);
  expect(rig.children(id).map(({ status }) => status.kind)).toEqual(['done', 'done']);
});

test('a worker that dies is tried again, and one that stays away has its work taken to another and tidied up later', async () => {
  const { rig, one, two } = await withWorkers(['one', 'two']);
  const cli = join(rig.root, 'gate.sh');
  rig.put('../gate.sh', 'test ! -e "$0.down" && exec "$@"');
  const settings = { ...one.settings, command: 'sh', args: [cli, one.settings.command, ...one.settings.args] };
  rig.configure({ model: 'scripted', ...AUTO, externalAgents: { one: settings, two: two.settings } });
  const mirrored = (name: string) => rig.has(join('..', 'home', 'worktrees', rig.children(id)[0]?.id ?? '', name));
  const die = (file: string, forGood: boolean) =>
    after(async () => {
      await expect.poll(() => mirrored(file)).toBe(true);
      if (forGood) rig.put('../gate.sh.down', '');
      process.kill(one.pid(), 'SIGKILL');
    });
  const turns = [
    write('1.txt', ''),
    die('1.txt', false),
    write('2.txt', ''),
    die('2.txt', true),
    shell('ls *.txt > 3.list'),
  ];
  rig.model.script((asked) => {
    if (asked.who === 'lead') return [afar('kid', 'both'), waitAgents(), landChanges()][asked.step];
    const turn = turns.shift();
    return turn && 'later' in turn ? turn.later() : turn;
  });
  const id = await rig.start();
  await rig.idle(id);
  expect(rig.model.requests.filter(({ who }) => who !== 'lead').map(({ body }) => body.model)).toEqual([
    'one',
    'one',
    'one',
    'one',
    'two',
    'two',
  ]);
  expect(rig.read('3.list')).toBe('1.txt\n2.txt\na.txt\n');
  expect(one.git('worktree', 'list').split('\n')).toHaveLength(2);

  rig.configure({ model: 'scripted', ...AUTO, externalAgents: { one: one.settings } });
  rig.model.script(inTurns({ lead: [afar('next')] }));
  await rig.run();
  expect(one.git('worktree', 'list')).not.toContain('\n');
});

test('an agent elsewhere that is no current Coppice cannot have a worktree, and a group needs one', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  const far = { ...scriptedAgent(rig.root).settings, cwd: '/srv', group: 'all' };
  rig.configure({ model: 'scripted', externalAgents: { far } });
  const id = await rig.run('Go.', { agent: 'far', isolation: 'worktree' });
  expect(rig.session(id).status).toEqual({ kind: 'failed', cause: expect.stringContaining('push a branch') });
  await expect(rig.call('sessions.create', { project: rig.project, agent: 'all' })).rejects.toThrow('need a worktree');
});

test('a conflict goes to the far side with its markers, and lands once it is resolved there', async () => {
  const { rig } = await withWorkers(['one']);
  const mine = after(async () => rig.put('a.txt', 'mine\n'), write('a.txt', 'theirs\n'));
  const kid = [mine, say('Done.'), shell('grep -c "<<<<" a.txt; echo both > a.txt')];
  const lead = [afar('kid'), waitAgents(), landChanges(), waitAgents(), landChanges()];
  rig.model.script(inTurns({ lead, kid }));
  await rig.run();
  expect([rig.model.of('kid').at(-1)?.results[0]?.[0], rig.read('a.txt')]).toEqual(['1', 'both\n']);
});

test('after a kill -9 here, a far task goes on in its worktree and lands once', async () => {
  const rig = await startCliRig();
  initRepository(rig, {});
  rig.git('clone', '--quiet', '.', '../far');
  const { settings, pid } = secondCoppice(rig.root, rig.model.url);
  const far = { ...settings, cwd: join(rig.root, 'far') };
  rig.configure({ model: 'scripted', externalAgents: { far } });
  const lead = [call(['queue_tasks', { tasks: [{ id: 'a', agent: 'far', description: 'Log', prompt: '@kid Go.' }] }])];
  const killed = gate();
  rig.model.script(
    inTurns({ lead, kid: [shell('echo x >> log'), after(() => killed.opened, shell('echo y >> log'))] }),
  );
  const first = rig.start('--auto', 'Go.');
  await expect.poll(() => rig.model.of('kid')).toHaveLength(2);
  const farPid = pid();
  first.child.kill('SIGKILL');
  await expect.poll(() => identify(farPid)).toBeUndefined();
  killed.open();
  expect((await rig.run('--auto', '--continue')).stderr).toContain('1 of 1 task landed');
  expect(rig.read('log')).toBe('x\ny\n');
});
