import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { type Answer, call, chunk, delegate, frame, gate, refuse, say } from '#testing/scripted-model.ts';

const look = (path = '.') => call(['list_files', { pattern: path }]);
const trailOff =
  (text: string): Answer =>
  (response) =>
    void response.writeHead(200, { 'content-type': 'text/event-stream' }).write(frame(chunk({ content: text })));

/** A lead that waits for one child, which is held in its first request. */
async function withHeldChild(settings?: object) {
  const rig = await startRig(settings);
  const held = gate();
  rig.model.script(async ({ who, step }) => {
    if (step > 0) return undefined;
    return who === 'lead' ? call(delegate('child')) : held.opened.then(() => look());
  });
  const root = await rig.start();
  await expect.poll(() => [rig.model.of('child').length, rig.session(root).status.kind]).toEqual([1, 'waiting']);
  return { rig, root, child: rig.children(root)[0].id, release: held.open };
}

test('a message to a running child reaches its next request and its parent, unless it is withdrawn', async () => {
  const { rig, root, child, release } = await withHeldChild();
  await rig.call('sessions.send', { sessionId: child, text: 'Use tabs.' });
  expect(await rig.call('sessions.broadcast', { sessionId: root, text: 'Never mind.' })).toBe(1);
  const [kept, dropped] = rig.session(child).queued;
  expect(await rig.call('sessions.withdraw', { sessionId: child, messageId: dropped.id })).toEqual([]);
  release();
  await rig.idle(root);
  for (const heard of [rig.model.of('child')[1].heard, rig.model.of('lead').at(-1).heard]) {
    expect(heard).toContain('Use tabs.');
    expect(heard).not.toContain('Never mind.');
  }
  expect(await rig.call('sessions.withdraw', { sessionId: child, messageId: kept.id })).toBeUndefined();
});

test('writing to a finished child makes its parent wait for it again', async () => {
  const { rig, root, child, release } = await withHeldChild();
  release();
  await rig.idle(root);
  await rig.call('sessions.send', { sessionId: child, text: 'One more thing.' });
  expect(rig.session(root).status.kind).toBe('waiting');
  await rig.idle(root);
  expect(
    rig.model
      .of('lead')
      .at(-1)
      .heard.match(/<report /g),
  ).toHaveLength(2);
});

test('a stopped subtree keeps its partial words, asks nothing more, and can be retried', async () => {
  const rig = await startRig();
  rig.model.script(({ who, step }) =>
    step > 0 ? undefined : who === 'lead' ? call(delegate('child')) : trailOff('I was about to'),
  );
  const root = await rig.start();
  const draft = async () =>
    rig.children(root)[0] && (await rig.call('transcript.page', { sessionId: rig.children(root)[0].id })).draft?.text;
  await expect.poll(draft).toBe('I was about to');
  await expect.poll(() => rig.session(root).status.kind).toBe('waiting');
  await rig.call('sessions.stop', { sessionId: root, subtree: true });
  expect([rig.session(root), ...rig.children(root)].map(({ status }) => status.kind)).toEqual(['stopped', 'stopped']);
  expect(rig.model.requests).toHaveLength(3);
  await rig.call('sessions.retry', { sessionId: root });
  await rig.idle(root);
  expect(rig.model.of('lead').at(-1).heard).toMatch(/state="stopped">\nI was about to/);
});

test('stopping only a parent leaves its child working, whose report does not wake it', async () => {
  const { rig, root, child, release } = await withHeldChild();
  await rig.call('sessions.stop', { sessionId: root, subtree: false });
  release();
  await rig.idle(root);
  expect([rig.session(root).status.kind, rig.session(child).status.kind, rig.model.of('lead').length]).toEqual([
    'stopped',
    'done',
    2,
  ]);
});

test('a message that crosses a stop is not lost', async () => {
  const { rig, root, child } = await withHeldChild();
  rig.model.script(() => undefined);
  const stopping = rig.call('sessions.stop', { sessionId: child, subtree: true });
  rig.engine.core.sessions.post(child, { from: 'person', text: 'Do this instead.' });
  await stopping;
  await rig.idle(root);
  expect(rig.model.of('child').at(-1).heard).toContain('Do this instead.');
});

test('a paused tree runs no call and makes no request until it is resumed', async () => {
  const { rig, root, child, release } = await withHeldChild();
  await rig.call('sessions.pause', { sessionId: child });
  release();
  await expect.poll(() => rig.session(child).status.kind).toBe('paused');
  expect([rig.events(child, 'call'), rig.model.of('child').length, await rig.call('pool.state', {})]).toEqual([
    [],
    1,
    { busy: 0, width: 8 },
  ]);
  await rig.call('sessions.resume', { sessionId: root });
  await rig.idle(root);
  expect(rig.session(child).status.kind).toBe('done');
});

test('wrapping up asks for words only', async () => {
  const { rig, root, child, release } = await withHeldChild();
  await rig.call('sessions.wrapUp', { sessionId: child });
  release();
  await rig.idle(root);
  expect(rig.model.of('child')[1]).toMatchObject({
    body: { tool_choice: 'none' },
    heard: expect.stringContaining('wrap up'),
  });
});

test('requests of parallel children all wait, hold no slot, and get their own answers', async () => {
  const rig = await startRig({ permissions: { mode: 'edits' }, subagents: { concurrency: 1 } });
  const asks = {
    lead: call(delegate('a'), delegate('b'), delegate('c')),
    a: call(['shell', { command: 'touch a' }]),
    b: call(['ask_user', { question: 'Which?' }]),
    c: call(['submit_plan', { summary: 'Go', steps: ['One'] }]),
  };
  rig.model.script(({ who, step }) => (step === 0 ? asks[who] : undefined));
  const root = await rig.start();
  await expect.poll(() => rig.requests().map(({ kind }) => kind)).toEqual(['approval', 'question', 'plan']);
  const [approval, question, plan] = rig.requests().map(({ id }) => [id]);
  await expect(
    rig.call('requests.answer', { requestIds: approval, answer: { kind: 'reply', text: 'yes' } }),
  ).rejects.toThrow('does not answer');
  await rig.call('requests.answer', { requestIds: question, answer: { kind: 'reply', text: 'The blue one' } });
  await rig.call('requests.answer', {
    requestIds: plan,
    answer: { kind: 'accept', plan: { summary: 'Go', steps: ['Two'], risks: [] } },
  });
  await rig.call('requests.answer', { requestIds: approval, answer: { kind: 'allow' } });
  await rig.idle(root);
  expect([rig.has('a'), rig.model.of('b')[1].results[0], rig.model.of('c')[1].results[0]]).toEqual([
    true,
    expect.stringContaining('The blue one'),
    expect.stringMatching(/edited.*1\. Two/s),
  ]);
});

test('a child cannot be given more rights than its root has', async () => {
  const { rig, root, child, release } = await withHeldChild({ permissions: { mode: 'ask' } });
  await rig.call('sessions.update', { sessionId: child, mode: 'auto' });
  rig.model.script(({ who, step }) =>
    who === 'child' && step === 1 ? call(['write_file', { path: 'x', content: '' }]) : undefined,
  );
  release();
  await expect.poll(() => rig.requests()).toHaveLength(1);
  await rig.call('sessions.stop', { sessionId: root, subtree: true });
  expect([rig.requests(), rig.has('x')]).toEqual([[], false]);
});

test('quitting leaves the tree interrupted, and one resume finishes it', async () => {
  const { rig, root, child, release } = await withHeldChild();
  await rig.call('sessions.update', { sessionId: child, title: 'Renamed', verbosity: 'high' });
  await rig.restart();
  expect([rig.session(root).status.kind, rig.session(child)]).toMatchObject([
    'interrupted',
    { title: 'Renamed', verbosity: 'high', status: { kind: 'interrupted' } },
  ]);
  release();
  await rig.call('sessions.resume', { sessionId: child });
  await rig.idle(root);
  expect(rig.model.of('lead').map(({ heard }) => heard.match(/<report /g)?.length ?? 0)).toEqual([0, 0, 1]);
});

test('a failed request can be retried', async () => {
  const rig = await startRig();
  rig.model.script([refuse(400, 'Not today')]);
  const root = await rig.run();
  expect(rig.session(root).status).toEqual({ kind: 'failed', cause: expect.stringContaining('Not today') });
  rig.model.script([say('Today.')]);
  await rig.call('sessions.retry', { sessionId: root });
  await rig.idle(root);
  expect(rig.session(root).status.kind).toBe('done');
});

test('a running session cannot be archived, and deleting a child tells its parent and keeps its cost', async () => {
  const { rig, root, child, release } = await withHeldChild();
  await expect(rig.call('sessions.update', { sessionId: root, archived: true })).rejects.toThrow('Stop the session');
  rig.model.script(({ who }) => (who === 'child' ? gate().opened.then(() => undefined) : undefined));
  release();
  await expect.poll(() => rig.model.of('child')).toHaveLength(2);
  await rig.call('sessions.delete', { sessionId: child });
  await rig.idle(root);
  expect(rig.model.of('lead').at(-1).heard).toContain('The user deleted this session.');
  expect(rig.session(root).usage.input).toBeGreaterThanOrEqual(400);
  await rig.call('sessions.delete', { sessionId: root });
  expect(await rig.call('sessions.list', {})).toEqual([]);
});

test('a fork holds the conversation before the chosen prompt', async () => {
  const rig = await startRig();
  rig.model.script([look(), say('First answer.')]);
  const root = await rig.run('First question');
  await rig.call('sessions.send', { sessionId: root, text: 'Second question' });
  await rig.idle(root);
  const [latest] = await rig.call('transcript.prompts', { sessionId: root });
  const { session, text } = await rig.call('sessions.fork', { sessionId: root, index: latest.index });
  expect(text).toBe('Second question');
  await rig.call('sessions.send', { sessionId: session.id, text: 'Another way' });
  await rig.idle(session.id);
  const { heard, step } = rig.model.requests.at(-1);
  expect([step, heard.includes('First question'), heard.includes('Second question')]).toEqual([2, true, false]);
});

test('an empty or oversized message is refused by name', async () => {
  const rig = await startRig();
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  await expect(rig.call('sessions.send', { sessionId, text: ' \n' })).rejects.toThrow('empty');
  await expect(rig.call('sessions.send', { sessionId, text: 'x'.repeat(1_000_001) })).rejects.toThrow(
    'at most 1000000',
  );
  await expect(rig.call('sessions.create', { project: rig.path('nowhere') })).rejects.toThrow('no folder');
});

test('a finished child that is woken for nothing does not say its answer again', async () => {
  const { rig, root, child, release } = await withHeldChild();
  rig.model.script(({ who }) => (who === 'child' ? say('The answer.') : undefined));
  release();
  await rig.idle(root);
  rig.engine.core.sessions.post(child, { from: 'person', text: 'Or rather not.' });
  await rig.call('sessions.withdraw', { sessionId: child, messageId: rig.session(child).queued[0].id });
  await rig.idle(root);
  expect(
    rig.model
      .of('lead')
      .at(-1)
      .heard.match(/The answer\.|nothing new/g),
  ).toEqual(['The answer.', 'nothing new']);
});

test('a key that is typed as an answer is not stored', async () => {
  const rig = await startRig();
  rig.model.script([call(['ask_user', { question: 'Which key?' }])]);
  const root = await rig.start();
  await expect.poll(() => rig.requests()).toHaveLength(1);
  const key = rig.host.env.OPENAI_API_KEY;
  await rig.call('requests.answer', {
    requestIds: [rig.requests()[0].id],
    answer: { kind: 'reply', text: `Use ${key}` },
  });
  await rig.idle(root);
  expect(await rig.call('records.export', { treeId: root, format: 'json' })).not.toContain(key);
});

test("an external agent's key in the very first message is not stored", async () => {
  const key = 'sk-other-0123456789';
  const rig = await startRig({ externalAgents: { other: { command: 'other', env: { API_KEY: key } } } });
  const sessionId = await rig.run(`Use ${key}.`);
  expect(JSON.stringify(await rig.call('transcript.events', { sessionId }))).not.toContain(key);
});
