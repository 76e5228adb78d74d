import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeLanding } from '#shared/landing.ts';
import {
  after,
  edit,
  initRepository,
  inTurns,
  isolate,
  landChanges,
  numbered,
  shell,
  waitAgents,
  write,
} from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, say } from '#testing/scripted-model.ts';
import { worktreeSchema } from '../worktrees/worktree.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;
const ISOLATED = { isolation: 'worktree' };
const COUNT = 'echo "$PWD" >> "$COPPICE_HOME/../runs"';
const runs = (rig: Rig) => rig.read('../runs').trimEnd().split('\n');
const writers = (names: string[]) => Object.fromEntries(names.map((name) => [name, [write(name, name)]]));
const landAll = (rig: Rig, id: string) =>
  rig.call('worktrees.land', { sessionIds: rig.children(id).map((child) => child.id) });

test.each([
  [['a'], 1],
  [['a', 'b', 'c'], 4],
])('landing %j and answering takes %i runs of the checks, and a follow-up hears of it', async (names, count) => {
  const rig = await startRig({ checks: [COUNT] });
  initRepository(rig, {});
  rig.model.script(inTurns({ lead: [isolate(...names), waitAgents(), landChanges()], ...writers(names) }));
  const id = await rig.run();
  expect([runs(rig).length, rig.session(id).checks?.state]).toEqual([count, 'passed']);
  expect(rig.events(id, 'card').at(-1)?.card).toMatchObject({ kind: 'checks', reused: true });

  await rig.call('sessions.send', { sessionId: rig.children(id)[0]?.id ?? '', text: 'More.' });
  await rig.idle(id);
  expect(rig.model.of('a').at(-1)?.heard).toContain('Your work so far has landed');
});

test('the culprit among six is found by halving, can read its log, and the rest land', async () => {
  const rig = await startRig({
    subagents: { perTurn: 6 },
    checks: [`${COUNT}; if [ -e mine -a -e e ]; then echo FAIL e; exit 1; fi`],
  });
  initRepository(rig, {});
  const names = [...'abcdef'];
  rig.model.script(inTurns({ lead: [isolate(...names), waitAgents()], ...writers(names) }));
  const id = await rig.run();
  rig.put('mine', '');
  const entries = await landAll(rig, id);
  expect(entries.map(({ verdict }) => verdict.kind)).toEqual([
    'landed',
    'landed',
    'landed',
    'landed',
    'broke',
    'landed',
  ]);
  // All six, three halvings, and the five that are left.
  expect(runs(rig).filter((folder) => folder.includes('landing_'))).toHaveLength(5);
  await rig.idle(id);
  const log = /Whole log: (.*)/.exec(rig.model.of('e')[2]?.heard ?? '')?.[1] ?? '';
  expect([log.includes(entries[4]?.sessionId ?? '?'), readFileSync(log, 'utf8')]).toEqual([true, 'FAIL e\n']);
});

test("a check that fails only in the scratch worktree blames neither the authors nor the person's files", async () => {
  const rig = await startRig({ checks: ['case "$PWD" in *landing_*) echo FAIL here; exit 1;; esac'] });
  initRepository(rig, {});
  rig.model.script(inTurns({ lead: [isolate('a', 'b'), waitAgents()], ...writers(['a', 'b']) }));
  const sessionId = await rig.run();
  await rig.call('checks.run', { sessionId });
  const words = (await landAll(rig, sessionId)).map(({ verdict }) => describeLanding(verdict));
  expect(words).toEqual(
    Array(2).fill(expect.stringMatching(/in a fresh copy .* has passed on those very files before/)),
  );
  await rig.idle(sessionId);
  expect([rig.model.of('a').length, rig.model.of('b').length]).toEqual([2, 2]);
});

test('work that adds a failure to a red suite goes back with no word that it failed anyway', async () => {
  const rig = await startRig({ checks: ['echo FAIL old; test -e a && echo FAIL new; exit 1'] });
  initRepository(rig, {});
  rig.model.script([write('a', '')]);
  const id = await rig.run('Begin.', ISOLATED);
  expect(await rig.call('worktrees.land', { sessionIds: [id] })).toMatchObject([
    { verdict: { kind: 'broke', failedBefore: false } },
  ]);
  await rig.idle(id);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('Coppice tried to land your changes');
});

test('the lead hears of a collision and reads diffs before and after landing, and markers name their sides', async () => {
  const rig = await startRig({ permissions: { rules: [{ action: 'deny', tool: 'agent_changes', path: 'secret' }] } });
  initRepository(rig, { 'a.txt': numbered() });
  const kids = () => rig.children(id);
  const read = (path?: string) => ({ later: () => call(['agent_changes', { sessionID: kids()[0]?.id, path }]) });
  const collided = () => expect.poll(() => kids()[0]?.collisions).toBeDefined();
  rig.model.script(
    inTurns({
      lead: [isolate('one', 'two'), after(collided, waitAgents()), read(), landChanges(), read('a.txt')],
      one: [edit('a.txt', 'line 5\n', 'one\n'), write('b.txt', 'b\n'), write('secret', 'key')],
      two: [edit('a.txt', 'line 5\n', 'two\n')],
    }),
  );
  const id = await rig.start();
  await rig.idle(id);

  const lead = rig.model.of('lead');
  expect(lead[2]?.heard.match(/have changed the same lines of a\.txt/g)).toHaveLength(1);
  expect(lead[3]?.results[0]).toMatch(/^a\.txt \(modified, \+1 -1\)\n@@[\s\S]*\n-line 5\n\+one\n[\s\S]*b\.txt \(added/);
  expect(lead[3]?.results[0]).toMatch(/\+b\n\nKept from you by a rule: secret\.$/);
  expect(lead[5]?.results[0]).toMatch(/\n\+one\n(?![\s\S]*b\.txt)/);
  expect(readFileSync(join(kids()[1]?.cwd ?? '', 'a.txt'), 'utf8')).toContain(
    '<<<<<<< yours (Task two)\ntwo\n=======\none\n>>>>>>> theirs (Task one)\n',
  );
});

test('a large file that a check wrote does not land, even when a second run writes it anew', async () => {
  const rig = await startRig({ checks: ['{ echo $$; head -c 11000000 /dev/zero; } > coverage.bin'] });
  initRepository(rig, {});
  rig.model.script([write('a', '')]);
  const sessionId = await rig.run('Begin.', ISOLATED);
  await rig.call('checks.run', { sessionId });
  expect(await rig.call('worktrees.land', { sessionIds: [sessionId] })).toMatchObject([{ verdict: { files: ['a'] } }]);
  expect([rig.has('coverage.bin'), rig.session(sessionId).worktree?.state]).toEqual([false, 'landed']);
});

test('a binary conflict as the first release sent it back does not pass for resolved', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.bin': '\0person' });
  rig.model.script([shell("printf '\\0agent' > a.bin"), say('Done.'), shell('mv a.bin.coppice-yours a.bin')]);
  const id = await rig.run('Begin.', ISOLATED);
  // The parent's version was its base, and its own stayed in place.
  const table = rig.engine.core.store.table('worktrees', worktreeSchema);
  table.put(id, worktreeSchema.parse({ ...table.get(id), unresolved: ['a.bin'] }));
  const land = async () => (await rig.call('worktrees.land', { sessionIds: [id] }))[0]?.verdict.kind;
  expect([await land(), rig.read('a.bin')]).toEqual(['conflict', '\0person']);
  await rig.idle(id);
  expect([await land(), rig.read('a.bin')]).toEqual(['landed', '\0agent']);
});

test("the lead's edit while a landing writes the same file waits its turn, and both survive", async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered(), '.gitattributes': 'a.txt filter=slow\n' });
  const writing = () => expect.poll(() => rig.has('../writing')).toBe(true);
  rig.model.script(
    inTurns({
      lead: [isolate('kid'), waitAgents(), say('Ready.'), after(writing, edit('a.txt', 'line 25\n', 'lead\n'))],
      kid: [edit('a.txt', 'line 5\n', 'kid\n')],
    }),
  );
  const sessionId = await rig.run();
  // Git runs this when the landing, under the write lock, prepares the new file.
  const flag = join(rig.root, 'writing');
  rig.git('config', 'filter.slow.smudge', `touch '${flag}'; until [ -e '${flag}.over' ]; do sleep 0.05; done; cat`);
  await rig.call('sessions.send', { sessionId, text: 'Edit.' });
  const landing = landAll(rig, sessionId);
  await expect.poll(() => rig.session(sessionId).status).toMatchObject({ phase: 'tool' });
  rig.put('../writing.over', '');
  expect(await landing).toMatchObject([{ verdict: { kind: 'landed' } }]);
  await rig.idle(sessionId);
  expect(rig.read('a.txt')).toBe(numbered({ 5: 'kid', 25: 'lead' }));
});
