import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secondCoppice } from '#testing/external-agents.ts';
import { after, inTurns, shell, waitAgents } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, delegate, gate, say } from '#testing/scripted-model.ts';
import { identify } from '../../base/process-identity.ts';

async function withSecond({ remote, permissions = { mode: 'edits' } }: { remote: boolean; permissions?: object }) {
  const rig = await startRig(AUTO);
  const second = secondCoppice(rig.root, rig.model.url, { permissions: { mode: 'auto' } });
  const far = join(rig.root, 'far');
  mkdirSync(far);
  const box = { ...second.settings, cwd: remote ? far : undefined };
  rig.configure({ model: 'scripted', permissions, externalAgents: { box } });
  await rig.restart();
  const asked = (who: string, count: number) => expect.poll(() => rig.model.of(who)).toHaveLength(count);
  return Object.assign(rig, { second, far, asked });
}

const never = after(() => gate().opened);

test('a second Coppice is approved, steered, stopped and killed as a child', async () => {
  const rig = await withSecond({ remote: false });
  const slow = gate();
  rig.model.script(
    inTurns({
      lead: [call(delegate('kid', 'box'))],
      kid: [shell('touch made'), after(() => slow.opened, say('First thought.')), say('In blue, then.'), never],
    }),
  );
  const lead = await rig.start();

  // Its own settings would not have asked: it is held to the mode of its root here.
  await expect.poll(rig.requests).toMatchObject([{ verb: 'run', subject: 'touch made' }]);
  const sessionId = String(rig.children(lead)[0]?.id);
  expect(rig.has('made')).toBe(false);
  await rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer: { kind: 'allow' } });
  await rig.asked('kid', 2);
  expect(rig.has('made')).toBe(true);

  await rig.call('sessions.send', { sessionId, text: 'Make it blue.' });
  await expect.poll(() => rig.session(sessionId).queued).toEqual([]);
  slow.open();
  await rig.idle(lead);
  expect(rig.model.of('kid').at(-1)?.heard).toContain('Make it blue.');
  expect(rig.model.of('lead').at(-1)?.heard).toContain('agent="box" state="final">\nIn blue, then.\n</report>');
  expect(rig.events(sessionId, 'reply').map(({ reply }) => reply.text)).toEqual([
    '',
    'First thought.',
    'In blue, then.',
  ]);

  await rig.call('sessions.send', { sessionId, text: 'Go on.' });
  await rig.asked('kid', 4);
  await rig.call('sessions.stop', { sessionId, subtree: true });
  expect(identify(rig.second.pid())).toBeUndefined();
  await rig.idle(lead);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('agent="box" state="stopped"');

  await rig.call('sessions.retry', { sessionId });
  await rig.asked('kid', 5);
  process.kill(rig.second.pid(), 'SIGKILL');
  await rig.idle(lead);
  expect(rig.model.of('lead').at(-1)?.heard).toMatch(/state="failed".*ended by SIGKILL/s);
  expect(rig.session(lead).status.kind).toBe('done');
});

test("a second Coppice's commands meet the person's rules, although both are in auto mode", async () => {
  const permissions = { mode: 'auto', rules: [{ action: 'deny', command: 'mkdir' }] };
  const rig = await withSecond({ remote: false, permissions });
  rig.model.script(inTurns({ kid: [shell('mkdir refused'), shell('touch made')] }));
  const id = await rig.run('@kid Go.', { agent: 'box' });
  expect([rig.session(id).status.kind, rig.has('refused'), rig.has('made')]).toEqual(['done', false, true]);
});

test('a dropped connection interrupts a remote child, frees its waiting parent, and is resumed with its memory', async () => {
  const rig = await withSecond({ remote: true });
  const write = call(['write_file', { path: 'note.txt', content: 'far away' }]);
  const lead = [call(delegate('kid', 'box')), waitAgents()];
  rig.model.script(inTurns({ lead, kid: [write, never] }));
  const id = await rig.start();
  await rig.asked('kid', 2);
  process.kill(rig.second.pid(), 'SIGKILL');
  await rig.idle(id);
  const sessionId = String(rig.children(id)[0]?.id);
  expect(rig.session(sessionId).status.kind).toBe('interrupted');
  expect(rig.model.of('lead').at(-1)?.heard).toContain('The connection to box dropped.');

  rig.model.script(inTurns({ lead, kid: [write, say('Finished over there.')] }));
  await rig.call('sessions.resume', { sessionId });
  await rig.idle(id);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('state="final">\nFinished over there.');
  expect(rig.events(sessionId, 'result').map(({ result }) => result.detail?.kind)).toEqual(['diffs']);
  expect([readFileSync(join(rig.far, 'note.txt'), 'utf8'), rig.has('note.txt')]).toEqual(['far away', false]);
});
