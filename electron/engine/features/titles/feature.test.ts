import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { type Answer, gate, refuse, say } from '#testing/scripted-model.ts';

const PROMPT = 'The gateway falls over when one client sends too much.';

async function begin(answer: () => Answer | Promise<Answer>, { settings = {}, prompt = PROMPT, inWindow = true } = {}) {
  const rig = await startRig(settings);
  rig.model.script(({ who }) => (who === 'aside' ? answer() : undefined));
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  if (inWindow) await rig.call('titles.generate', { sessionId });
  await rig.call('sessions.send', { sessionId, text: prompt });
  return { rig, sessionId, ended: () => rig.idle(sessionId).then(() => rig.session(sessionId)) };
}
const titled = () => say('Sure!\n<title> "Add rate limits." </title>');

test('a session is named once, at its own cost', async () => {
  const { rig, sessionId, ended } = await begin(titled);
  expect(await ended()).toMatchObject({ title: 'Add rate limits', usage: { input: 200, output: 20 } });
  await rig.call('sessions.send', { sessionId, text: PROMPT });
  await ended();
  expect(rig.model.of('aside')).toHaveLength(1);
});

test("the work does not wait for its title, and the person's own title wins", async () => {
  const named = gate();
  const { rig, sessionId, ended } = await begin(() => named.opened.then(titled));
  await expect.poll(() => rig.events(sessionId, 'reply')).toHaveLength(1);
  await rig.call('sessions.update', { sessionId, title: 'Mine' });
  named.open();
  expect((await ended()).title).toBe('Mine');
});

test.for([
  ['fails', refuse(500, 'Overloaded')],
  ['answers with no title', say('I will add rate limits.')],
] as const)('when the model %s, it is not asked again and the prompt stays the title', async ([, answer]) => {
  const { rig, ended } = await begin(() => answer);
  expect(await ended()).toMatchObject({ title: PROMPT, status: { kind: 'done' } });
  expect(rig.model.of('aside')).toHaveLength(1);
});

test.for([{ inWindow: false }, { settings: { titles: false } }, { prompt: 'Add rate limits' }])(
  'no title is asked for with %j',
  async (options) => {
    const { rig, ended } = await begin(titled, options);
    await ended();
    expect(rig.model.of('aside')).toEqual([]);
  },
);

test('no title is asked for beyond the budget', async () => {
  const { rig, sessionId } = await begin(titled, { settings: { budget: { tokens: 300 } } });
  await expect.poll(() => rig.session(sessionId).status.kind).toBe('paused');
  expect(rig.model.requests).toEqual([]);
});
