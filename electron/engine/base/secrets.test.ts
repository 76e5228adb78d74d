import { expect, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, chunk, frame, refuse } from '#testing/scripted-model.ts';

const KEY = 'sk-test-0123456789';

test('a key in an instruction file is not shown to the model, and a call that holds one is neither stored nor run', async () => {
  const rig = await startRig();
  rig.put('AGENTS.md', `Test with ${KEY}.`);
  rig.model.script([call(['write_file', { path: 'a.txt', content: KEY }])]);
  const id = await rig.run();
  expect(rig.model.requests[0]?.body.messages[0]?.content).toContain('Test with [key removed].');
  expect(rig.model.requests[1]?.results).toEqual([expect.stringContaining("one of the person's keys")]);
  expect(JSON.stringify(rig.events(id, 'reply', 'result'))).not.toContain(KEY);
  expect(rig.has('a.txt')).toBe(false);
});

test('a key in a reply that is cut off is not kept', async () => {
  const rig = await startRig();
  const begun = frame(chunk({ content: `It is ${KEY}, and` }));
  rig.model.script([(response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(begun)]);
  const streamed = new Promise((resolve) =>
    rig.engine.subscribe((push) => push.type === 'draft' && push.delta?.text && resolve(push)),
  );
  const id = await rig.start();
  await streamed;
  await rig.restart();
  expect(rig.events(id, 'reply').map(({ reply }) => reply.text)).toEqual(['It is [key removed], and']);
});

test("a session that is taken up after a restart does not see another provider's saved key", async () => {
  const rig = await startRig({ providers: { other: { baseURL: 'http://other.invalid/v1' } } });
  rig.host.keys.set('provider:other', 'sk-other-0123456789');
  rig.put('keys.txt', 'sk-other-0123456789');
  rig.model.script([refuse(400, 'Not now')]);
  const sessionId = await rig.run();
  await rig.restart();
  rig.model.script([call(['read_file', { path: 'keys.txt' }])]);
  await rig.call('sessions.retry', { sessionId });
  await expect.poll(() => rig.model.requests.at(-1)?.results).toEqual(['1\t[key removed]']);
});

test("a local server's dummy key is an ordinary word", async () => {
  const rig = await startRig(
    { ...AUTO },
    { env: { OPENAI_API_KEY: 'lm-studio', PATH: `/opt/lm-studio/bin:${process.env.PATH}` } },
  );
  rig.model.script([call(['shell', { command: 'echo $PATH' }])]);
  await rig.run();
  expect(rig.model.requests[1]?.results[0]).toContain('/opt/lm-studio/bin');
});

test('a key that cannot be sent is refused before any request', async () => {
  const rig = await startRig({}, { env: { OPENAI_API_KEY: `“${KEY}”` } });
  await expect(rig.start()).rejects.toThrow('The API key of "default"');
});
