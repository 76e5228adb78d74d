import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { totalUsage } from '#shared/usage.ts';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { landChanges } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { QUIET_EVENTS, restoreHome } from '#testing/saved-home.ts';
import { call, say } from '#testing/scripted-model.ts';
import { openKeyFile } from './base/key-file.ts';
import { Store } from './store/store.ts';

const HOMES = new URL('../../testing/homes/', import.meta.url);

/** `scripts/record-home.ts` says what each home holds. */
async function open(file: string) {
  const rig = await startRig({}, { env: { OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined } });
  const poll = vi.fn(QUIET_EVENTS['events/poll']);
  const mcp = await startScriptedMcp({ ...QUIET_EVENTS, 'events/poll': poll });
  const opened = vi.spyOn(Store.prototype, 'table');
  onTestFinished(() => {
    opened.mockRestore();
    mcp.close();
  });
  await rig.engine.close();
  rmSync(rig.home, { recursive: true });
  const saved = restoreHome(readFileSync(new URL(file, HOMES), 'utf8'), {
    ...rig,
    modelUrl: rig.model.url,
    mcpUrl: mcp.url,
  });
  rig.host.keys = openKeyFile(rig.home);
  await rig.restart();
  const ids = Object.fromEntries((await rig.call('sessions.list', {})).map(({ id, title }) => [title, id]));
  return { rig, saved, ids, poll, schemas: () => new Map(opened.mock.calls) };
}

// The homes hold POSIX paths.
test.skipIf(process.platform === 'win32').each(readdirSync(HOMES))('the home %s opens whole', async (file) => {
  const { rig, saved, ids, poll, schemas } = await open(file);
  const { project } = rig;
  const heard = (who: string) => rig.model.of(who).at(-1).heard;
  const tell = async (title: string, text: string) => {
    await rig.call('sessions.send', { sessionId: ids[title], text });
    await rig.idle(ids[title]);
  };
  const rewind = async (sessionId: string) => {
    const { index } = (await rig.call('transcript.prompts', { sessionId })).at(-1);
    const files = await rig.call('rewind.preview', { sessionId, index });
    await rig.call('rewind.apply', { sessionId, index, files });
  };

  // Settings, keys and memory.
  expect(await rig.call('settings.get', { project })).toMatchObject({
    settings: { model: 'local/scripted' },
    files: { home: { notices: [] } },
    trust: 'trusted',
    remembered: [{ action: 'allow', command: 'npm test' }],
  });
  expect((await rig.call('settings.keys', {})).saved).toEqual(['local']);
  expect((await rig.call('projects.list', {})).map(({ name }) => name)).toEqual(['café project', 'plain']);
  expect(await rig.call('memory.list', { project })).toMatchObject([{ text: expect.stringContaining('Tuesdays') }]);

  // Every event is still there, and every view of them can be drawn.
  for (const sessionId of Object.values(ids)) {
    const events = await rig.call('transcript.events', { sessionId });
    const written = saved.rows.events.filter((row) => row.session_id === sessionId).map(({ body }) => JSON.parse(body));
    expect(events.slice(0, written.length)).toMatchObject(written);
    expect((await rig.call('records.timeline', { treeId: sessionId }))[0].spans).not.toEqual([]);
  }
  expect(await rig.call('records.search', { query: 'second answer' })).toMatchObject([{ sessionId: ids.long }]);
  expect(await rig.call('models.captures', { sessionId: ids.long })).toContainEqual(
    expect.objectContaining({ frames: expect.stringContaining('The first answer.') }),
  );

  const spent = totalUsage(await rig.call('spending.list', { from: '2000-01-01' }));
  expect(spent).toEqual(totalUsage(await rig.call('sessions.list', {})));
  expect(spent.input).toBeGreaterThan(0);

  // Artifacts, terminals and review marks.
  const editor = { sessionId: ids.editor };
  const [artifact] = await rig.call('artifacts.list', editor);
  expect(await rig.call('artifacts.read', artifact)).toMatchObject({ title: 'Notes', content: '# The quokka' });
  const [terminal] = await rig.call('terminals.list', editor);
  expect((await rig.call('terminals.attach', { terminalId: terminal.id, cols: 80, rows: 24 })).data).toContain('42');
  expect((await rig.call('changes.list', editor)).files).toMatchObject([
    { path: 'a.txt', viewed: true },
    { path: 'made.txt', viewed: false },
  ]);

  // A compacted session goes on from its summary, with the saved key.
  let authorization = '';
  rig.model.script(() => (response) => {
    authorization = response.req.headers.authorization;
    say('Still here.')(response);
  });
  await tell('long', 'And now?');
  expect(heard('long')).toContain('a wombat');
  expect(JSON.stringify(rig.model.of('long')[0].body)).not.toContain('The first answer.');
  expect(authorization).toBe('Bearer saved-key-0123456789');

  // The background command ended while no engine ran, and the watch is taken up again.
  const unwatch = [call(['mcp_unwatch', {}])];
  rig.model.script(async () => {
    await expect.poll(() => poll.mock.calls[0]?.[0].params.cursor).toBe('first');
    return unwatch.shift();
  });
  await rig.call('sessions.resume', { sessionId: ids.server });
  await rig.idle(ids.server);
  expect(heard('server')).toMatch(/serving\s+served/);

  // The interrupted tree resumes, hears each report once, and lands.
  expect(rig.session(ids['Task second']).status).toEqual({ kind: 'interrupted', midRun: true });
  const landing = [landChanges()];
  rig.model.script(({ who, heard }) => {
    if (who === 'second') return say('Second is ready.');
    return heard.includes('Second is ready.') ? landing.shift() : undefined;
  });
  await rig.call('sessions.resume', { sessionId: ids.team });
  await rig.idle(ids.team);
  expect(JSON.stringify(rig.model.of('second')[0].body)).toContain('I am halfway');
  expect(heard('team').match(/\w+ is ready\./g)).toEqual(['First is ready.', 'Second is ready.']);
  expect([rig.read('first.txt'), rig.read('second.txt')]).toEqual(['first\n', 'second\n']);

  // The landing that the kill cut short had written nothing, and can be made again.
  expect(rig.has('solo.txt')).toBe(false);
  await rig.call('worktrees.land', { sessionIds: [ids.solo] });
  expect([rig.read('solo.txt'), rig.read('mine.txt')]).toEqual(['solo\n', 'mine\n']);
  expect(readdirSync(join(rig.home, 'worktrees'))).toEqual([]);

  // Redo and rewind, in a repository and in a plain folder.
  await rig.call('rewind.redo', editor);
  expect(rig.read('b.txt')).toBe('new\n');
  await rewind(ids.editor);
  expect([rig.read('a.txt'), rig.read('b.txt'), rig.has('made.txt')]).toEqual(['old\n', 'old\n', false]);
  await rewind(ids.plain);
  expect(readdirSync(join(rig.root, 'plain'))).toEqual(['README']);

  // Each table has been opened by now, and its schema takes every stored value without dropping a field.
  expect(new Set(saved.rows.shelves.map(({ shelf }) => shelf)).size).toBeGreaterThanOrEqual(20);
  for (const { shelf, value } of saved.rows.shelves) {
    expect.soft([schemas().get(shelf)?.parse(JSON.parse(value))], shelf).toMatchObject([JSON.parse(value)]);
  }
});
