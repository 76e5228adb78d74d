import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { spawnCli } from '#testing/cli.ts';
import { png } from '#testing/media-files.ts';
import { edit, initRepository, shell } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { barrier, call, chunk, delegate, frames, gate, refuse, say } from '#testing/scripted-model.ts';

async function withTree() {
  const rig = await startRig();
  rig.put('notes.txt', 'The quokka is in the café.\n```\n東京タワーの高さ\n');
  rig.model.script(({ who, step }) => {
    if (who === 'bad') return refuse(400, 'Out of luck');
    if (who === 'good')
      return [
        call(['read_file', { path: 'notes.txt' }], ['write_file', { path: 'new.txt', content: 'a\nb\n' }]),
        say('A wombat too.'),
      ][step];
    return step === 0 ? call(delegate('good'), delegate('bad'), ['wait_agents', {}]) : undefined;
  });
  const root = await rig.run('Find the animals');
  const [good, bad] = rig.children(root).map(({ id }) => id);
  return {
    rig,
    root,
    good,
    bad,
    search: (query: string, sessionId?: string) => rig.call('records.search', { query, sessionId }),
  };
}

test("search finds children's tool output, takes any query as text, and forgets deleted sessions", async () => {
  const { rig, root, good, search } = await withTree();
  const [hit] = await search('QUOKK cafe');
  expect(hit).toMatchObject({
    sessionId: good,
    source: 'result',
    snippet: expect.arrayContaining([{ text: 'quokk', hit: true }]),
  });
  expect(rig.engine.core.store.log.range(good, hit.index, hit.index + 1)).toMatchObject([{ type: 'result' }]);
  expect((await search('the café'))[0].snippet.find(({ hit }) => hit)?.text).toBe('the café');
  expect(await search('タワー')).toHaveLength(1);
  for (const query of ['"', 'a" OR "b', 'NEAR(x y)', 'text:quokka*', '-', '\0x', '('])
    expect(await search(query)).toEqual([]);
  expect(await search('okka is', good)).toMatchObject([{ index: hit.index }]);

  await rig.engine.close();
  writeFileSync(join(rig.home, 'search.db'), 'Damaged. '.repeat(500));
  await rig.restart();
  expect((await search('wombat')).map(({ sessionId }) => sessionId)).toEqual([root, good]);
  await rig.call('sessions.delete', { sessionId: root });
  expect(await search('wombat')).toEqual([]);
});

test('the timeline, the digest and the exports tell what happened', async () => {
  const { rig, root, good, bad } = await withTree();
  const lanes = await rig.call('records.timeline', { treeId: root });
  expect(lanes.map(({ sessionId }) => sessionId)).toEqual([root, good, bad]);
  expect(lanes[1].spans.map(({ kind }) => kind)).toEqual(['queued', 'model', 'tool', 'tool', 'model']);
  expect(lanes[1].spans.slice(1).map(({ from }) => from)).toEqual(lanes[1].spans.slice(0, -1).map(({ to }) => to));

  expect(await rig.call('records.digest', { since: 0 })).toMatchObject([
    {
      ended: [
        { state: 'done' },
        { state: 'done' },
        { sessionId: bad, state: 'failed', cause: expect.stringContaining('Out of luck') },
      ],
      files: [{ path: 'new.txt', lines: { added: 2, removed: 0 } }],
      usage: { input: 400, output: 40 },
    },
  ]);
  expect(await rig.call('records.digest', { since: Date.now() + 1 })).toEqual([]);

  const markdown = await rig.call('records.export', { treeId: root, format: 'markdown' });
  expect(markdown).toMatch(/^# Find the animals.*## Task good.*````\n.*quokka.*A wombat too\..*\*\*failed:\*\*/s);
  const { sessions } = JSON.parse(await rig.call('records.export', { treeId: root, format: 'json' }));
  expect(sessions.map(({ events }) => events.length)).toEqual(
    [root, good, bad].map((id) => rig.session(id).eventCount),
  );
});

test('find reads thoughts, arguments and diffs, and the digest lists what a command changed', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': 'an emu\n' });
  rig.model.script([
    call(['read_file', { path: 'a.txt' }], ['search_code', { pattern: 'emu', glob: '*.ibis' }]),
    edit('a.txt', 'emu', 'ibis'),
    shell('mkdir made && echo made > made/b.txt'),
    frames(chunk({ reasoning_content: 'An Ibis now.' }), chunk({ content: 'Done.' }, 'stop'), '[DONE]'),
  ]);
  const sessionId = await rig.run();
  const hits = await rig.call('records.search', { query: 'ibis', sessionId });
  expect(hits.map(({ snippet }) => snippet.map(({ text }) => text).join(''))).toEqual([
    expect.stringContaining('*.ibis'),
    expect.stringContaining('+an ibis'),
    'An Ibis now.',
  ]);
  const [{ files }] = await rig.call('records.digest', { since: 0 });
  expect(files).toEqual([{ path: 'a.txt', lines: { added: 1, removed: 1 } }, { path: 'made/b.txt' }]);
});

test('pages join up without gaps in either direction, and never part a call from its result', async () => {
  const rig = await startRig();
  rig.model.script(({ step }) => (step < 120 ? call(['read_file', { path: `missing${step}` }]) : undefined));
  const sessionId = await rig.run();
  const all = rig.engine.core.store.log.range(sessionId, 0);
  const page = async (at: object) => {
    const { events } = await rig.call('transcript.page', { sessionId, ...at });
    const made = events.flatMap((event) => (event.type === 'reply' ? event.reply.calls.map(({ id }) => id) : []));
    expect(events.flatMap((event) => (event.type === 'result' ? [event.callId] : []))).toEqual(made);
    expect(events.length).toBeLessThan(all.length / 2);
    return events;
  };
  const events = await page({ around: 400 });
  while (events[0].index > 0) events.unshift(...(await page({ before: events[0].index })));
  while (events.length < all.length) events.push(...(await page({ after: events.at(-1).index })));
  expect(events).toEqual(all);
  expect((await page({})).at(-1)).toEqual(all.at(-1));
});

const lengthOf = (spans: { from: number; to?: number }[]) => spans.reduce((sum, { from, to }) => sum + to - from, 0);

test('a crash keeps the time worked up to its last second, and adds none for the time until it was noticed', async () => {
  const rig = await startRig();
  await rig.engine.close();
  rig.model.script(() => gate().opened.then(() => undefined));
  const { child, ended } = spawnCli(['run', 'Go.'], { cwd: rig.project, env: rig.host.env });
  await expect.poll(() => rig.model.requests).toHaveLength(1);
  await sleep(2200);
  child.kill('SIGKILL');
  await ended;
  const diedAt = Date.now();
  await rig.restart();

  const [{ id, workedMs }] = await rig.call('sessions.list', {});
  const [{ spans }] = await rig.call('records.timeline', { treeId: id });
  expect(workedMs).toBeGreaterThan(900);
  expect(lengthOf(spans)).toBe(workedMs);
  expect(spans.at(-1).to).toBeLessThanOrEqual(diedAt);
});

test('quitting in mid-request keeps the time worked', async () => {
  const rig = await startRig();
  rig.model.script(() => gate().opened.then(() => undefined));
  const treeId = await rig.start();
  await expect.poll(() => rig.model.requests).toHaveLength(1);
  await sleep(50);
  const quitAt = Date.now();
  await rig.restart();
  const [{ spans }] = await rig.call('records.timeline', { treeId });
  expect(spans.at(-1).to).toBeGreaterThanOrEqual(quitAt);
  expect(rig.session(treeId).workedMs).toBe(lengthOf(spans));
});

test('waiting for room in the budget is not time on the model', async () => {
  const rig = await startRig({ budget: { tokens: 30_000 } });
  const held = gate();
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  rig.model.script(async ({ who, step }) => {
    if (who !== 'lead') await held.opened;
    return who === 'lead' && step === 0 ? call(...names.map((name) => delegate(name)), ['wait_agents', {}]) : undefined;
  });
  const treeId = await rig.start();
  const waiter = () => rig.children(treeId).find(({ status }) => status.activity?.includes('room in the budget'));
  await expect.poll(waiter).toBeDefined();
  const { id } = waiter();
  await sleep(20);
  held.open();
  await rig.idle(treeId);

  const { spans } = (await rig.call('records.timeline', { treeId })).find(({ sessionId }) => sessionId === id);
  expect(spans.find(({ label }) => label.includes('room in the budget')).kind).toBe('queued');
  expect(rig.session(id).workedMs).toBe(lengthOf(spans.filter(({ kind }) => kind !== 'queued')));
});

test('waiting for a rate limit, or for a turn after it, is not time on the model', async () => {
  const rig = await startRig();
  const names = ['a', 'b', 'c', 'd'];
  const [together, held] = [barrier(names.length), gate()];
  rig.model.script(async ({ who, step }) => {
    if (who === 'lead') return step === 0 ? call(...names.map((name) => delegate(name))) : undefined;
    if (rig.model.of(who).length === 1) return together().then(() => refuse(429, 'Try again in 50ms.'));
    await held.opened;
  });
  const treeId = await rig.start();
  const waiter = () => rig.children(treeId).find(({ status }) => status.activity?.includes('its turn'));
  await expect.poll(waiter).toBeDefined();
  const { id } = waiter();
  await sleep(20);
  held.open();
  await rig.idle(treeId);

  const { spans } = (await rig.call('records.timeline', { treeId })).find(({ sessionId }) => sessionId === id);
  const kindsOf = (words: string) =>
    new Set(spans.filter(({ label }) => label.includes(words)).map(({ kind }) => kind));
  expect([kindsOf('Waiting to retry'), kindsOf('its turn')]).toEqual([new Set(['queued']), new Set(['queued'])]);
  expect(rig.session(id).workedMs).toBe(lengthOf(spans.filter(({ kind }) => kind !== 'queued')));
});

test('a background command is a span from its start to its end', async () => {
  const rig = await startRig(AUTO);
  const command = 'until test -f over; do sleep 0.05; done';
  rig.model.script([call(['shell', { command, background: true }])]);
  const treeId = await rig.start();
  const drawn = async () =>
    (await rig.call('records.timeline', { treeId }))[0].spans.filter(({ kind }) => kind === 'background');
  await expect.poll(() => rig.session(treeId).status.kind).toBe('waiting');
  expect(await drawn()).toEqual([
    { kind: 'background', label: command, from: expect.any(Number), index: expect.any(Number) },
  ]);
  const overAt = Date.now();
  rig.put('over', '');
  await rig.idle(treeId);
  const spans = await drawn();
  expect(spans).toHaveLength(1);
  expect(spans[0].to).toBeGreaterThanOrEqual(overAt);
});

test('what a deleted child spent stays in the digest of the time when it was spent', async () => {
  const { rig, good } = await withTree();
  const since = Date.now();
  await sleep(2);
  await rig.call('sessions.delete', { sessionId: good });
  expect(await rig.call('records.digest', { since })).toEqual([]);
  expect(await rig.call('records.digest', { since: 0 })).toMatchObject([{ usage: { input: 400, output: 40 } }]);
});

test('the digest lists failures that were retried, by the person or by the engine', async () => {
  const { rig, root, bad } = await withTree();
  expect(await rig.call('records.digest', { since: 0 })).toMatchObject([{ retried: [] }]);
  const answers = [refuse(503, 'Overloaded', { 'retry-after-ms': '1' })];
  rig.model.script(() => answers.shift());
  await rig.call('sessions.retry', { sessionId: bad });
  await rig.idle(root);
  const [{ ended, retried }] = await rig.call('records.digest', { since: 0 });
  expect(ended.map(({ state }) => state)).toEqual(['done', 'done', 'done']);
  expect(retried).toEqual([{ sessionId: bad, times: 2, cause: expect.stringContaining('Out of luck') }]);
});

test('search finds what was written into a file, a word inside an identifier, a phrase and a title', async () => {
  const rig = await startRig();
  const content = `${'// filler\n'.repeat(40)}const parseHTTPHeaders = slow down now;\n`;
  rig.model.script([call(['write_file', { path: 'a.ts', content }])]);
  const sessionId = await rig.run();
  await rig.call('sessions.update', { sessionId, title: 'Gateway rework' });
  const found = async (query: string) =>
    (await rig.call('records.search', { query })).map(
      ({ source, snippet }) => `${source} ${snippet.find(({ hit }) => hit)?.text}`,
    );
  expect(await found('headers')).toEqual(['result Headers']);
  expect(await found('HTTPHeaders')).toEqual(['result HTTPHeaders']);
  expect(await found('parsehttp')).toEqual(['result parseHTTP']);
  expect(await found('"slow down"')).toEqual(['result slow down']);
  expect(await found('"down slow"')).toEqual([]);
  expect(await found('rework')).toEqual(['title rework']);
});

test('an image leaves a trace in a queued message and in a Markdown export', async () => {
  const rig = await startRig();
  const held = gate();
  rig.model.script(() => held.opened.then(() => undefined));
  const sessionId = await rig.start();
  await expect.poll(() => rig.model.requests).toHaveLength(1);
  const images = [{ mediaType: 'image/png' as const, base64: png(1, 1, () => Buffer.alloc(3)).toString('base64') }];
  await rig.call('sessions.send', { sessionId, text: 'See.', images });
  expect(rig.session(sessionId).queued).toMatchObject([{ images: 1 }]);
  held.open();
  await rig.idle(sessionId);
  expect(await rig.call('records.export', { treeId: sessionId, format: 'markdown' })).toContain('Image 1 (image/png)');
});

test("an export keeps a reply's headings and open fences in its section, and words the cards", async () => {
  const rig = await startRig({ ...AUTO, checks: ['true'] });
  rig.model.script([shell('touch a'), say('# Mine\n```js\ncut')]);
  const markdown = await rig.call('records.export', { treeId: await rig.run(), format: 'markdown' });
  expect(markdown).toContain('> # Mine\n> ```js\n> cut\n\n### Checks\n\n> Passed:\n> ```\n> $ true');
});
