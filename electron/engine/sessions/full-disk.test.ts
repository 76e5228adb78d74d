import { expect, test, vi } from 'vitest';
import { Fault } from '#shared/errors.ts';
import type { SessionEvent } from '#shared/events.ts';
import { startRig } from '#testing/rig.ts';
import { call, delegate } from '#testing/scripted-model.ts';

/** The disk fills up at the first event that `fills` picks, and stays full until `makeRoom`. */
async function withDiskFilling(fills: (event: SessionEvent) => boolean) {
  const rig = await startRig({ subagents: { concurrency: 1 } });
  const alerts: string[] = [];
  rig.engine.subscribe((push) => push.type === 'alert' && alerts.push(push.text));
  const { log } = rig.engine.core.store;
  const add = log.add.bind(log);
  let full = false;
  const writes = vi.spyOn(log, 'add').mockImplementation((event) => {
    full ||= fills(event);
    if (full) throw new Fault('The disk may be full.', 'storage');
    add(event);
  });
  const makeRoom = async () => {
    await expect.poll(() => alerts).toContain('The disk may be full.');
    writes.mockRestore();
  };
  return { rig, makeRoom };
}

test('a child that meets a full disk on its way back into the pool reports once and frees its place', async () => {
  let answered = false;
  const { rig, makeRoom } = await withDiskFilling((event) => {
    answered ||= event.type === 'answer';
    return answered && event.type === 'status';
  });
  rig.model.script(({ who, step }) => {
    if (step > 0) return undefined;
    return call(who === 'lead' ? delegate('child') : ['ask_user', { question: 'Which?' }]);
  });
  const root = await rig.start();
  await expect.poll(() => [rig.requests().length, rig.session(root).status.kind]).toEqual([1, 'waiting']);
  await rig.call('requests.answer', { requestIds: [rig.requests()[0].id], answer: { kind: 'reply', text: 'Blue.' } });
  await makeRoom();
  await rig.idle(root);
  const { heard } = rig.model.of('lead').at(-1);
  expect(heard.match(/state="\w+"/g)).toEqual(['state="failed"']);
  expect(await rig.call('pool.state', {})).toEqual({ busy: 0, width: 1 });
});

test('a message that lands while an ending waits for room is answered', async () => {
  const { rig, makeRoom } = await withDiskFilling((event) => event.type === 'status' && event.status.kind === 'done');
  const root = await rig.start();
  await makeRoom();
  await rig.call('sessions.send', { sessionId: root, text: 'One more thing.' });
  await rig.idle(root);
  expect(rig.model.requests.at(-1).heard).toContain('One more thing.');
});
