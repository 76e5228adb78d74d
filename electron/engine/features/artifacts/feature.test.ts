import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { call, delegate } from '#testing/scripted-model.ts';

test("every version of a child's artifact is kept, through a restart, and shows on its parent", async () => {
  const rig = await startRig({ experimental: { artifacts: true } });
  const publish = (content: string, id?: string) =>
    call(['publish_artifact', { title: 'Map', format: 'markdown', content, id }]);
  rig.model.script(({ who, step, heard }) => {
    if (who === 'lead') return step === 0 ? call(delegate('author')) : undefined;
    return [publish('one'), publish('two', /art_\w+/.exec(heard)?.[0]), publish('lost', 'art_unknown')][step];
  });
  const id = await rig.run();
  expect(rig.model.of('author').at(-1)?.results[0]).toMatch(/no artifact "art_unknown". Yours are: art_/);
  expect(rig.events(rig.children(id)[0].id, 'card')).toMatchObject([
    { card: { version: 1 } },
    { card: { version: 2 } },
  ]);

  await rig.restart();
  const versions = await rig.call('artifacts.list', { sessionId: id });
  const read = await Promise.all(versions.map((version) => rig.call('artifacts.read', version)));
  expect(read.map(({ content }) => content)).toEqual(['one', 'two']);
  expect(rig.session(id).artifacts).toBe(true);

  await rig.call('sessions.delete', { sessionId: id });
  await expect(rig.call('artifacts.read', versions[0])).rejects.toThrow('no longer exists');
});

test('without the setting there is no such tool', async () => {
  const rig = await startRig();
  await rig.run();
  expect(rig.model.of('lead')[0].tools).not.toContain('publish_artifact');
});
