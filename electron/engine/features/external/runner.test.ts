// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings name variables this way.
import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, type Quirk, scriptedAgent } from '#testing/external-agents.ts';
import { initRepository, inTurns, landChanges, waitAgents } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, delegate, say } from '#testing/scripted-model.ts';
import { identify } from '../../base/process-identity.ts';

async function withAgent(settings: object = {}, own: object = {}, ...quirks: Quirk[]) {
  const rig = await startRig(AUTO);
  const agent = scriptedAgent(rig.root, ...quirks);
  const externalAgents = { other: { ...agent.settings, ...own } };
  rig.configure({ model: 'scripted', permissions: { mode: 'auto' }, externalAgents, ...settings });
  await rig.restart();
  const status = (id: string) => rig.session(id).status;
  return Object.assign(rig, {
    agent,
    status,
    ask: (text: string, options?: object) => rig.start(text, { agent: 'other', ...options }),
    reaches: (id: string, kind: string) => expect.poll(() => status(id)).toMatchObject({ kind }),
    said: (id: string) => rig.events(id, 'reply').flatMap(({ reply }) => reply.text || []),
    prompted: (count: number) => expect.poll(() => agent.noted('prompt')).toHaveLength(count),
  });
}

const order = (prompt: string, more: object = {}) => delegate(prompt, 'other', { prompt, ...more });

test('a crash, junk and an empty turn each fail their own session with its stderr, and nothing else', async () => {
  const rig = await withAgent();
  const orders = ['!crash', '!junk', '!mute', '!say All well.'].map((prompt) => order(prompt));
  rig.model.script([call(...orders), waitAgents()]);
  const id = await rig.run();
  const [crashed, junk, mute, well] = rig.model.of('lead').at(-1)?.results[0]?.split('</report>') ?? [];
  expect(crashed).toMatch(/state="failed">\nHalf done\..*exited with code 3.*Out of memory/s);
  expect(junk).toMatch(/state="failed".*other than ACP.*Loaded 3 plugins.*Debugging is on/s);
  expect(mute).toMatch(/state="failed".*without a word.*No model is configured/s);
  expect(well).toContain('agent="other" state="final">\nAll well.');
  expect(rig.status(id).kind).toBe('done');
  expect(rig.agent.pids().map(identify)).toEqual([undefined, undefined, undefined, undefined]);
});

test('an agent that hangs fails with its stderr, but not one that waits for the person', async () => {
  const rig = await withAgent({ stream: { outputSeconds: 2 }, permissions: { mode: 'ask' } });
  const asking = await rig.ask('!run touch made');
  await rig.reaches(asking, 'needs-you');
  const hung = await rig.ask('!hang');
  await rig.idle(hung);
  expect(rig.status(hung)).toEqual({ kind: 'failed', cause: expect.stringMatching(/nothing for 2 s.*for a lock/s) });
  expect(rig.status(asking).kind).toBe('needs-you');
});

test('a message cancels the turn and its open approval, the reason for a denial is passed on at once, and a follow-up reloads', async () => {
  const rig = await withAgent({ permissions: { mode: 'edits' }, budget: { usd: 1 } });
  const sessionId = await rig.ask('!run touch first');
  await expect.poll(rig.requests).toMatchObject([{ verb: 'run', subject: 'touch first' }]);
  await rig.call('sessions.send', { sessionId, text: '!run touch second' });
  await expect.poll(rig.requests).toMatchObject([{ subject: 'touch second' }]);
  const requestIds = rig.requests().map(({ id }) => id);
  await rig.call('requests.answer', { requestIds, answer: { kind: 'deny', reason: 'Not today.' } });
  await rig.idle(sessionId);
  expect(rig.agent.noted('prompt').at(-1)).toContain('Not today.');
  await rig.call('sessions.send', { sessionId, text: '!say Again.' });
  await rig.idle(sessionId);

  expect(rig.agent.noted('outcome')).toEqual(['cancelled', 'no']);
  expect(rig.events(sessionId, 'result').map(({ result }) => result.outcome)).toEqual(['stopped', 'denied']);
  expect(rig.agent.noted('loaded')).toEqual([rig.session(sessionId).external?.remoteSessionId]);
  expect(rig.said(sessionId)).toEqual(['I was refused.', 'Carried on.', 'Again.']);
  expect(rig.session(sessionId).usage.unpriced).toBe(true);
  expect(rig.events(sessionId, 'notice')).toMatchObject([{ text: expect.stringContaining('neither counts nor caps') }]);
});

const NO_TOUCHING = { permissions: { mode: 'auto', rules: [{ action: 'deny', command: 'touch' }] } };

test.each(['sulking', 'aborting'] as const)(
  'an agent that is %s after a refusal is told why, and goes on',
  async (quirk) => {
    const rig = await withAgent(NO_TOUCHING, {}, quirk);
    const id = await rig.run('!run touch made', { agent: 'other' });
    expect([rig.status(id).kind, rig.said(id).at(-1), rig.has('made')]).toEqual(['done', 'Carried on.', false]);
    expect(rig.agent.noted('prompt').at(-1)).toMatch(/"touch made": Refused.*Go on without it/s);
  },
);

test('one that has answered after a refusal is left alone, and one that only tries again fails', async () => {
  const polite = await withAgent(NO_TOUCHING);
  expect(polite.said(await polite.run('!run touch made', { agent: 'other' }))).toEqual(['I was refused.']);

  const rig = await withAgent(NO_TOUCHING, {}, 'sulking', 'stubborn');
  const id = await rig.run('!run touch made', { agent: 'other' });
  expect(rig.status(id)).toEqual({ kind: 'failed', cause: 'It broke off at a refused call 4 times.' });
  expect(rig.events(id, 'result').map(({ result }) => result.outcome)).toEqual(Array(4).fill('denied'));
});

test("an agent gets neither another agent's key nor a server's, and its own stays out of the transcript", async () => {
  const env = { RIVAL_PAT: 'ghp_rival_0123456789', HUB_PAT: 'ghp_hub_0123456789' };
  const rig = await startRig({}, { env });
  const { settings } = scriptedAgent(rig.root);
  rig.configure({
    mcpServers: { hub: { command: 'unused', env: { TOKEN: '${HUB_PAT}' } } },
    externalAgents: {
      other: { ...settings, env: { OWN_KEY: 'sk-own-0123456789' } },
      rival: { command: 'unused', env: { TOKEN: '${RIVAL_PAT}' } },
    },
  });
  await rig.restart();
  const said = async (name: string) =>
    rig.events(await rig.run(`!env ${name}`, { agent: 'other' }), 'reply')[0]?.reply.text;
  expect(await said('RIVAL_PAT')).toBe('RIVAL_PAT is undefined.');
  expect(await said('HUB_PAT')).toBe('HUB_PAT is undefined.');
  expect(await said('OWN_KEY')).toBe('OWN_KEY is [key removed].');
});

test('an approval ends with the process that asked, and an agent that cannot reload is retried with a recap', async () => {
  const rig = await withAgent({ permissions: { mode: 'ask' } }, {}, 'forgetful');
  const sessionId = await rig.ask('!run touch made');
  await rig.reaches(sessionId, 'needs-you');
  process.kill(Number(rig.agent.pids()[0]), 'SIGKILL');
  await rig.idle(sessionId);
  expect(rig.status(sessionId)).toEqual({ kind: 'failed', cause: 'Its process was ended by SIGKILL.' });
  expect(rig.requests()).toEqual([]);
  await rig.call('sessions.retry', { sessionId });
  await rig.reaches(sessionId, 'done');
  expect(rig.agent.noted('prompt').at(-1)).toContain('You were told: !run touch made');
});

test('a stop during start-up ends the process and keeps the prompt', async () => {
  const rig = await withAgent({}, {}, 'stuck');
  const sessionId = await rig.ask('!say Hello.');
  await expect.poll(rig.agent.pids).toHaveLength(1);
  await rig.call('sessions.stop', { sessionId, subtree: true });
  expect(rig.session(sessionId)).toMatchObject({ status: { kind: 'stopped' }, queued: [{ text: '!say Hello.' }] });
  expect(rig.agent.pids().map(identify)).toEqual([undefined]);
});

test('a pause breaks the turn off, and so does a budget once the reported cost reaches it', async () => {
  const rig = await withAgent({ budget: { usd: 1 } });
  const sessionId = await rig.ask('!wait');
  await rig.prompted(1);
  await rig.call('sessions.pause', { sessionId });
  await rig.reaches(sessionId, 'paused');
  await rig.call('sessions.send', { sessionId, text: '!burn 1.25' });
  await rig.call('sessions.resume', { sessionId });
  await expect.poll(() => rig.status(sessionId)).toMatchObject({ kind: 'paused', reason: 'budget' });
  await rig.call('sessions.update', { sessionId, budget: { usd: 5 } });
  await rig.reaches(sessionId, 'done');
  expect(rig.said(sessionId)).toEqual(['Working.', 'Carried on.']);

  // A new process that counts from nothing again.
  await rig.call('sessions.send', { sessionId, text: '!cost 0.5' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).usage).toMatchObject({ usd: 1.75, unpriced: false });
});

test("children beyond an agent's width queue, without holding up other agents", async () => {
  const rig = await withAgent({ subagents: { concurrency: 2 } }, { concurrency: 1 });
  rig.model.script([call(order('!wait'), order('!say Second.'), delegate('own'))]);
  const id = await rig.start();
  await rig.prompted(1);
  const kinds = () => rig.children(id).map(({ status }) => status.kind);
  await expect.poll(kinds).toEqual(['working', 'queued', 'done']);
  await rig.call('sessions.stop', { sessionId: String(rig.children(id)[0]?.id), subtree: true });
  await rig.idle(id);
  expect(kinds()).toEqual(['stopped', 'done', 'done']);
});

test('a child works in a worktree, and its result is checked and landed', async () => {
  const rig = await withAgent({ checks: ['test -f new.txt'] });
  initRepository(rig, { 'old.txt': 'old\n' });
  let landedEarly: boolean | undefined;
  const land = () => {
    landedEarly = rig.has('new.txt');
    return landChanges();
  };
  const start = call(order('!write new.txt', { isolation: 'worktree' }));
  rig.model.script(inTurns({ lead: [start, waitAgents(), { later: land }, say('Landed.')] }));
  const [child] = rig.children(await rig.run());
  expect(child?.worktree?.state).toBe('landed');
  const cards = rig.events(String(child?.id), 'card').map(({ card }) => card);
  expect(cards[0]).toMatchObject({ kind: 'checks', runs: [{ passed: true }] });
  expect(rig.model.of('lead').at(-1)?.results[0]).toContain('Landed 1 file, checks passed.');
  expect([landedEarly, rig.read('new.txt')]).toEqual([false, 'from outside\n']);
});

test('an agent in a worktree is told its rules once, and is refused the stash that all worktrees share', async () => {
  const rig = await withAgent();
  initRepository(rig, { 'old.txt': 'old\n' });
  rig.put('old.txt', 'mine\n');
  rig.git('stash');
  const sessionId = await rig.run('!run git stash drop', { agent: 'other', isolation: 'worktree' });
  await rig.call('sessions.send', { sessionId, text: '!say Again.' });
  await rig.idle(sessionId);
  expect(rig.git('stash', 'list')).toContain('stash@{0}');
  expect(rig.agent.noted('prompt').map((text) => String(text).includes('# Your worktree'))).toEqual([true, false]);
});

test('what changes here while a remote agent works is not taken for its work, and earns it no checks', async () => {
  const rig = await withAgent({ checks: ['true'] }, { cwd: '/srv/far' });
  initRepository(rig, { 'old.txt': 'old\n' });
  const sessionId = await rig.ask('!wait');
  await rig.prompted(1);
  rig.put('old.txt', 'mine\n');
  await rig.call('sessions.send', { sessionId, text: '!say Finished.' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).checks).toBeUndefined();
  expect((await rig.call('changes.list', { sessionId })).files).toEqual([]);
  await expect(rig.call('checks.run', { sessionId })).rejects.toThrow('another machine');
});

test('Test names the agent or the trouble, and a sign-in is left to the agent', async () => {
  const rig = await withAgent({}, {}, 'signed-out');
  expect(await rig.call('external.test', { agent: rig.agent.settings })).toEqual({
    name: 'Scripted 1.0',
    reloads: true,
    signedIn: false,
    methods: ['With a browser', 'With a code'].map((name) => expect.objectContaining({ name })),
  });
  await expect(rig.call('external.test', { agent: { command: 'no-such-agent' } })).rejects.toThrow('was not found');
  const id = await rig.run('Hello', { agent: 'other' });
  expect(rig.status(id)).toEqual({ kind: 'failed', cause: expect.stringContaining('Sign in with its own command') });
});

test.skipIf(process.platform === 'win32')(
  'an agent that ignores its closed input does not outlive a killed app',
  async () => {
    const rig = await withAgent();
    rig.model.script([call(order('!hang'))]);
    const app = spawn(process.execPath, [CLI, 'run', 'Begin.'], {
      cwd: rig.project,
      env: rig.host.env,
      stdio: 'ignore',
    });
    await rig.prompted(1).finally(() => app.kill('SIGKILL'));
    await expect.poll(() => rig.agent.pids().map(identify)).toEqual([undefined]);
  },
);
