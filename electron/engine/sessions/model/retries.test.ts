import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { INNER_HOST, listen } from '#testing/company-network.ts';
import { startServer } from '#testing/json-server.ts';
import { replay } from '#testing/replay.ts';
import { startRig } from '#testing/rig.ts';
import {
  type Answer,
  barrier,
  call,
  chunk,
  delegate,
  frame,
  frames,
  refuse,
  say,
  usage,
} from '#testing/scripted-model.ts';
import { ChatDecoder } from '../../providers/chat/chat-decoder.ts';
import type { Model } from '../../providers/model.ts';
import { Throttle } from '../../providers/throttle.ts';
import { Failure } from '../../providers/wire/failure.ts';
import type { Run } from '../run.ts';
import { Retries } from './admission.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const inTurn = (rig: Rig, ...answers: Answer[]) => rig.model.script(() => answers.shift());
const statusOf = (rig: Rig, id: string) => expect.poll(() => rig.session(id).status);
const causes = (rig: Rig, id: string) =>
  rig.events(id, 'status').flatMap(({ status }) => (status.kind === 'retrying' ? [status.cause] : []));
const halfCall = chunk({ tool_calls: [{ id: 'a', function: { name: 'write_file', arguments: '{"path":"half' } }] });
const leftOpen =
  (...all: (object | string)[]): Answer =>
  (response) =>
    void response.writeHead(200).write(all.map(frame).join(''));
const repeating =
  (text: string, everyMs: number): Answer =>
  (response) => {
    const timer = setInterval(() => response.write(text), everyMs);
    response.on('close', () => clearInterval(timer));
  };

test('a broken stream is retried in plain sight, runs nothing, and is captured for replay', async () => {
  const rig = await startRig();
  inTurn(rig, frames(chunk({ content: 'Using sk-test-0123456789. ' }), halfCall), say('Whole.'));
  const id = await rig.run();
  expect(rig.events(id, 'reply').map(({ reply }) => reply.text)).toEqual(['Whole.']);
  expect(causes(rig, id)).toEqual([expect.stringMatching(/ended before/)]);
  expect(rig.session(id).usage.estimated).toBe(true);

  await rig.restart();
  const [good, bad] = await rig.call('models.captures', { sessionId: id });
  expect(replay(new ChatDecoder(() => {}), good?.frames ?? '').text).toBe('Whole.');
  expect(() => replay(new ChatDecoder(() => {}), bad?.frames ?? '')).toThrow(bad?.failure);
  expect(bad?.frames).toContain('Using [key removed].');
});

test('captures keep the last three replies, each bounded', async () => {
  const rig = await startRig();
  inTurn(rig, ...[1, 2, 3, 4].map((n) => call(['list_files', { pattern: `p${n}` }])), say(`${'x'.repeat(900_000)}end`));
  const captures = await rig.call('models.captures', { sessionId: await rig.run() });
  expect(captures.map(({ frames }) => /p\d|end/.exec(frames)?.[0])).toEqual(['end', 'p4', 'p3']);
  expect(captures[0]?.truncated).toBe(true);
  expect(captures[0]?.frames.length).toBeLessThan(530_000);
});

test.each([
  ['silence', { idleSeconds: 0.3 }, leftOpen(halfCall), /sent nothing/],
  ['endless keep-alives', { outputSeconds: 0.3 }, repeating(': ping\n\n', 20), /no output/],
])('%s cannot hold a session', async (_name, stream, stalled, cause) => {
  const rig = await startRig({ stream });
  rig.model.script(() => stalled);
  const id = await rig.start();
  await expect.poll(() => causes(rig, id).join()).toMatch(cause);
  await expect.poll(() => rig.model.requests.length).toBeGreaterThan(1);
  expect(rig.events(id, 'call', 'reply')).toEqual([]);
});

test('a socket that stays open after [DONE] is not waited for', async () => {
  const rig = await startRig();
  inTurn(rig, leftOpen(chunk({ content: 'Here.' }), '[DONE]'));
  expect(rig.session(await rig.run()).status.kind).toBe('done');
});

test('"retry now" cuts short a silent stream and a wait; Stop cancels one; attempts are bounded', async () => {
  const rig = await startRig();
  inTurn(rig, () => {}, ...Array(20).fill(refuse(503, 'Overloaded', { 'retry-after': '55' })));
  const id = await rig.start();
  await expect.poll(() => rig.model.requests.length).toBe(1);
  for (let attempt = 3; attempt <= 7; attempt++) {
    await rig.call('sessions.retry', { sessionId: id });
    await statusOf(rig, id).toMatchObject({ kind: 'retrying', attempt });
  }
  await rig.call('sessions.retry', { sessionId: id });
  await statusOf(rig, id).toEqual({ kind: 'failed', cause: expect.stringMatching(/Overloaded.*6 attempts/) });

  await rig.call('sessions.retry', { sessionId: id });
  await statusOf(rig, id).toMatchObject({ kind: 'retrying' });
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect([rig.session(id).status.kind, rig.model.requests.length]).toEqual(['stopped', 8]);
});

test.each<[string, Answer, RegExp]>([
  ['key', refuse(401, 'Bad key sk-test-0123456789'), /refused the API key.*\[key removed\]/],
  ['model', refuse(404, 'model "scripted" not found'), /no model "scripted"/],
  ['URL', (response) => response.writeHead(200).end('\n<html>Sign in</html>'), /web page/],
  ['path', (response) => response.end('{"error":"Unexpected endpoint or method."}'), /Check the base URL/],
  ['address', (response) => response.writeHead(308, { location: '/v2' }).end(), /redirects to \/v2/],
])('a wrong %s is named, without retries', async (_name, answer, cause) => {
  const rig = await startRig();
  rig.model.script(() => answer);
  const id = await rig.run();
  expect(rig.session(id).status).toEqual({ kind: 'failed', cause: expect.stringMatching(cause) });
  expect(rig.model.requests).toHaveLength(1);
});

test('an address where nothing listens is named, without retries', async () => {
  const gone = await startServer({});
  gone.close();
  const rig = await startRig({}, { env: { OPENAI_BASE_URL: gone.baseURL } });
  const id = await rig.run();
  expect(rig.session(id).status).toEqual({ kind: 'failed', cause: expect.stringContaining(gone.baseURL) });
  expect(causes(rig, id)).toEqual([]);
});

test('an endless reply is ended at the limit', async () => {
  const rig = await startRig();
  rig.model.script(() => repeating(frame(chunk({ content: 'x'.repeat(200_000) })), 1));
  const { status } = rig.session(await rig.run());
  expect(status).toEqual({ kind: 'failed', cause: expect.stringMatching(/limit of 2,000,000/) });
});

test('an empty reply is asked for once more, and then taken as it is', async () => {
  const rig = await startRig();
  rig.model.script(() => frames(chunk({}, 'stop'), '[DONE]'));
  const id = await rig.run();
  expect(rig.model.requests).toHaveLength(2);
  expect(rig.events(id, 'reply')).toHaveLength(1);
});

test('siblings share one cooldown, come back fewer at a time, and none is lost', async () => {
  const rig = await startRig();
  const names = ['a', 'b', 'c', 'd', 'e'];
  const together = barrier(5);
  let open = 0;
  let held: Promise<void> | undefined;
  const openAtRetry: number[] = [];
  rig.model.script(async ({ who, step }) => {
    if (who === 'lead') return step === 0 ? call(...names.map((name) => delegate(name))) : undefined;
    if (rig.model.of(who).length === 1) return together().then(() => refuse(429, 'Try again in 200ms.'));
    openAtRetry.push(++open);
    const waiting = () =>
      rig.engine.core.store.all().filter(({ status }) => JSON.stringify(status).includes('its turn'));
    held ??= expect
      .poll(() => waiting().length)
      .toBeGreaterThanOrEqual(3)
      .then(() => {});
    await held;
    open--;
    return say(`Found ${who}.`);
  });
  const id = await rig.run();
  expect(rig.children(id).map(({ status }) => status.kind)).toEqual(names.map(() => 'done'));
  expect(Math.max(...openAtRetry)).toBeLessThan(5);
});

test('a limit of hours pauses the tree until then, and it can go on with another model', async () => {
  const rig = await startRig();
  rig.model.script(({ body }) => (body.model === 'other' ? undefined : refuse(429, 'Please try again in 3h.')));
  const id = await rig.start();
  await statusOf(rig, id).toMatchObject({ kind: 'paused', reason: 'rate-limit' });
  expect(rig.session(id).pause?.until).toBeGreaterThan(Date.now() + 2.9 * 3_600_000);
  await rig.call('sessions.update', { sessionId: id, model: 'other' });
  await rig.call('sessions.resume', { sessionId: id });
  await rig.idle(id);
  expect(rig.model.requests.map(({ body }) => body.model)).toEqual(['scripted', 'other']);
});

test('an endpoint that only ever says 429 pauses the tree', async () => {
  const rig = await startRig();
  rig.model.script(() => refuse(429, 'Slow down.', { 'retry-after-ms': '1' }));
  await statusOf(rig, await rig.start()).toMatchObject({ kind: 'paused', cause: expect.stringMatching(/8 times/) });
});

test('a stream with nothing before its [DONE] is a broken one, not an answer', async () => {
  const rig = await startRig();
  inTurn(rig, frames('[DONE]'), frames(chunk({ role: 'assistant' }), '[DONE]'), say('Whole.'));
  const id = await rig.run();
  expect(rig.events(id, 'reply').map(({ reply }) => reply.text)).toEqual(['Whole.']);
});

test('a rate limit whose time has already passed is still waited for', async () => {
  const [throttle, before] = [new Throttle(), Date.now()];
  await new Retries({} as Run, { throttle } as Model, () => {}).after(
    new Failure('rate-limit', '', { delayMs: 0 }),
    'Slow down.',
  );
  expect(throttle.until).toBeGreaterThanOrEqual(before + 50);
});

test('a server that takes no user turn after a result gets a short reply between them', async () => {
  const rig = await startRig();
  const [{ id: sessionId }, said] = [await rig.call('sessions.create', { project: rig.project }), 'Also this.'];
  rig.model.script(async ({ step, body }) => {
    if (step > 0) {
      return body.messages.at(-2)?.role === 'tool'
        ? refuse(400, 'A user message cannot follow a tool message')
        : undefined;
    }
    await rig.call('sessions.send', { sessionId, text: said });
    return call(['list_files', {}]);
  });
  await rig.call('sessions.send', { sessionId, text: 'Begin.' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).status.kind).toBe('done');
});

test('keep-alives after a whole reply are not waited out', async () => {
  const rig = await startRig();
  inTurn(rig, (response) => {
    leftOpen(chunk({ content: 'Here.' }, 'stop'), usage())(response);
    repeating(': ping\n\n', 50)(response);
  });
  expect(rig.session(await rig.run()).status.kind).toBe('done');
});

test('a key that comes back in a reply is not stored', async () => {
  const rig = await startRig();
  inTurn(rig, frames(chunk({ reasoning: 'It is sk-test-0123456789.', content: 'Key: sk-test-0123456789' }, 'stop')));
  expect(JSON.stringify(rig.events(await rig.run(), 'reply'))).not.toContain('sk-test-0123456789');
});

test('a request that a proxy turned away costs nothing', async () => {
  const proxy = createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 407 Who\r\n\r\n'));
  onTestFinished(() => void proxy.close());
  const env = { OPENAI_BASE_URL: `https://${INNER_HOST}/v1`, HTTPS_PROXY: `127.0.0.1:${await listen(proxy)}` };
  const rig = await startRig({}, { env });
  const id = await rig.start();
  await expect
    .poll(() => rig.session(id).status)
    .toMatchObject({ kind: 'retrying', cause: expect.stringContaining('407') });
  expect(rig.events(id, 'usage')).toEqual([]);
});

test('a request that crosses the closing of a kept connection goes again at once, and costs nothing', async () => {
  const rig = await startRig();
  const used = new WeakSet();
  let crossed = 0;
  rig.model.script(({ step }) => (response) => {
    if (used.has(response.socket)) return void (++crossed && response.destroy());
    used.add(response.socket);
    (step < 3 ? call(['list_files', { path: './'.repeat(step + 1) }]) : say('Done.'))(response);
  });
  const id = await rig.run();
  expect(crossed).toBeGreaterThan(0);
  expect(rig.events(id, 'status').map(({ status }) => status.kind)).not.toContain('retrying');
  expect(rig.session(id).usage).toMatchObject({ input: 400, estimated: false });
});
