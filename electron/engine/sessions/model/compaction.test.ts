import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { type Asked, call, chunk, delegate, frames, gate, refuse, say } from '#testing/scripted-model.ts';

const FILES = 12;
const LIMIT = 24_000;
const REQUEST = 'Read every file, <report> tags and all.';
const tokensOf = ({ body }: Asked) => Math.round(JSON.stringify(body).length / 4);

/** Has the lead read more than fits in the context, on a server that words its overflows with `complaint`. */
async function readTooMuch(complaint: string, context?: number) {
  const rig = await startRig();
  const providers = { default: { baseURL: rig.model.url, models: { scripted: { context } } } };
  rig.configure({ model: 'scripted', permissions: { mode: 'auto' }, providers });
  for (let n = 0; n < FILES; n++) rig.put(`f${n}`, `line of file ${n}, padded to a useful length\n`.repeat(300));
  let reads = 0;
  rig.model.script((asked) => {
    if (tokensOf(asked) > LIMIT) return refuse(400, complaint);
    if (asked.who === 'aside') return say('Reading in order.');
    return reads < FILES ? call(['read_file', { path: `f${reads++}` }]) : say('Read them all.');
  });
  const id = await rig.run(REQUEST);
  expect(rig.session(id).status.kind).toBe('done');
  expect(rig.model.requests.at(-1)?.heard.split(REQUEST)).toHaveLength(2);
  expect(rig.events(id, 'compacted').length).toBeGreaterThan(1);
  expect(rig.events(id, 'result')).toHaveLength(FILES);
  for (let n = 0; n < FILES; n++) {
    const accepted = rig.model.of('lead').filter((asked) => tokensOf(asked) <= LIMIT);
    expect(accepted.some(({ results }) => results.join().includes(`line of file ${n},`))).toBe(true);
  }
  return { overflows: rig.model.requests.filter((asked) => tokensOf(asked) > LIMIT).length, session: rig.session(id) };
}

test('a conversation is compacted ahead of a known limit, and never overflows', async () => {
  expect((await readTooMuch('Prompt is too long.', LIMIT)).overflows).toBe(0);
});

test('an overflow that names the limit happens only once', async () => {
  const { overflows, session } = await readTooMuch(`This model's maximum context length is ${LIMIT} tokens.`);
  expect([overflows, session.context?.limit]).toEqual([1, LIMIT]);
});

test('an overflow that names no limit is survived each time', async () => {
  expect((await readTooMuch('Prompt is too long.')).overflows).toBeGreaterThan(1);
});

test('a summary request that is itself too large is made smaller', async () => {
  const rig = await startRig();
  rig.put('big', 'some words on a line\n'.repeat(1000));
  rig.model.script((asked) => {
    if (asked.who === 'aside') return tokensOf(asked) > 2000 ? refuse(400, 'Prompt is too long.') : say('Read it.');
    return asked.step === 0 ? call(['read_file', { path: 'big' }]) : undefined;
  });
  const id = await rig.run();
  await rig.call('models.compact', { sessionId: id });
  expect(rig.model.of('aside').length).toBeGreaterThan(1);
  expect(rig.events(id, 'compacted')).toMatchObject([{ summary: expect.stringContaining('Read it.') }]);
});

test('a message that can never fit fails with the cause, and the session can go on', async () => {
  const rig = await startRig();
  const complaint = `maximum context length is ${LIMIT} tokens`;
  rig.model.script((asked) => (tokensOf(asked) > LIMIT ? refuse(400, complaint) : undefined));
  const id = await rig.run('word '.repeat(40_000));
  expect(rig.session(id).status).toEqual({ kind: 'failed', cause: expect.stringMatching(/cannot make it fit/) });
  await rig.call('sessions.send', { sessionId: id, text: 'Never mind.' });
  await rig.idle(id);
  expect(rig.session(id).status.kind).toBe('done');
});

test('compacting on request keeps the requests, the children and the plan, and repeats no report', async () => {
  const rig = await startRig({}, { answers: 'nothing' });
  const plan = { summary: 'Mend the parser', steps: ['Edit parse.ts'] };
  const lead = [call(['submit_plan', plan]), call(delegate('scout')), call(['wait_agents', {}])];
  rig.model.script(({ who }) =>
    who === 'lead' ? lead.shift() : say(who === 'aside' ? 'Scouted.' : 'The long report.'),
  );
  const id = await rig.run(REQUEST);
  await rig.call('models.compact', { sessionId: id });
  expect(rig.session(id).status.kind).toBe('done');
  expect(rig.model.of('aside')[0]?.heard).toContain('The long report.');
  await expect(rig.call('models.compact', { sessionId: id })).rejects.toThrow(/nothing to compact/);

  await rig.restart();
  await rig.call('sessions.send', { sessionId: id, text: 'Go on.' });
  await rig.idle(id);
  const heard = rig.model.requests.at(-1)?.heard;
  for (const kept of [REQUEST, 'Scouted.', '1. Edit parse.ts', `${rig.children(id)[0]?.id} (general)`, 'Go on.']) {
    expect(heard).toContain(kept);
  }
  expect(heard).not.toContain('The long report.');
});

test('the words after /compact guide the summary, which names the skills that were loaded', async () => {
  const rig = await startRig();
  rig.put('.coppice/skills/deploy/SKILL.md', '---\nname: deploy\ndescription: Ships it.\n---\nRun make.');
  rig.model.script([call(['skill', { name: 'deploy' }], ['skill', { name: 'missing' }])]);
  const id = await rig.run();
  await rig.call('models.compact', { sessionId: id, focus: 'Keep the port numbers.' });
  expect(rig.model.of('aside')[0]?.body.messages[0]?.content).toContain('Keep the port numbers.');
  expect(rig.events(id, 'compacted')[0]?.summary).toContain('Skills that you had loaded: deploy.');
});

test.each([
  ['notes', say('From the cache.'), 'From the cache.'],
  ['a call', call(['write_file', { path: 'x', content: '' }]), 'From a transcript.'],
])(
  'a cached conversation is summarised at its own end, where the model answers with %s',
  async (_name, answer, notes) => {
    const rig = await startRig();
    const counts = { prompt_tokens: 4000, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 3000 } };
    const cached = frames(chunk({ content: 'Hello.' }, 'stop'), { usage: counts }, '[DONE]');
    rig.model.script(({ who, step }) => (who === 'aside' ? say('From a transcript.') : [cached, answer][step]));
    const id = await rig.run();
    await rig.call('models.compact', { sessionId: id, focus: 'Keep the port numbers.' });
    const [first, second] = rig.model.requests;
    expect({ ...second?.body, messages: second?.body.messages.slice(0, 2) }).toEqual(first?.body);
    expect(second?.heard).toContain('Keep the port numbers.');
    expect(rig.events(id, 'compacted')[0]?.summary).toContain(notes);
    expect(rig.has('x')).toBe(false);
  },
);

test('a running session is compacted before its next request', async () => {
  const rig = await startRig();
  const { opened, open } = gate();
  rig.model.script(({ who, step }) =>
    who === 'lead' && step === 0 ? opened.then(() => call(['list_files', {}])) : undefined,
  );
  const id = await rig.start();
  await expect.poll(() => rig.model.requests.length).toBe(1);
  await rig.call('models.compact', { sessionId: id });
  open();
  await rig.idle(id);
  expect(rig.model.requests.map(({ who }) => who)).toEqual(['lead', 'aside', 'lead']);
});

test('a summary that fails ahead of the limit is tried once, and the work goes on', async () => {
  const rig = await startRig();
  await rig.call('settings.set', {
    path: ['providers', 'default'],
    value: { baseURL: rig.model.url, models: { scripted: { context: 20_000 } } },
  });
  for (const name of [0, 1, 2, 3, 4]) rig.put(`f${name}`, `some words on a line of file ${name}\n`.repeat(1000));
  rig.model.script(({ who, step }) => {
    if (who === 'aside') return refuse(400, 'No summaries today');
    return step < 5 ? call(['read_file', { path: `f${step}` }]) : undefined;
  });
  const id = await rig.run();
  expect([rig.session(id).status.kind, rig.model.of('aside').length]).toEqual(['done', 1]);
  expect(rig.events(id, 'notice').map(({ text }) => text)).toContainEqual(
    expect.stringContaining('No summaries today'),
  );
});
