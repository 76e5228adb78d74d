import { expect, test } from 'vitest';
import { initRepository, inTurns, shell, waitAgents, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { call, delegate } from '#testing/scripted-model.ts';

const plan = { summary: 'Add a file', steps: ['Write made.txt'], risks: [] };

test('a tree in the mode plan reads and plans, and changes nothing', async () => {
  const rig = await startRig({ permissions: { rules: [{ action: 'allow' }] } }, { mode: 'plan', answers: 'nothing' });
  initRepository(rig, { 'a.txt': 'alpha\n' });
  const note = call(['memory', { action: 'write', name: 'n', content: 'x' }]);
  const tries = [shell('git log --format=%s'), write('made.txt', 'x'), shell('touch made'), note];
  const start = call(delegate('child'), delegate('apart', 'general', { isolation: 'worktree' }));
  rig.model.script(inTurns({ lead: [start, ...tries, waitAgents(), call(['submit_plan', plan])], child: tries }));
  const id = await rig.run();
  const refused = expect.stringMatching(/^Refused.*mode plan/);
  const results = rig.model.of('child').flatMap(({ results }) => results.at(-1) ?? []);
  expect(results).toEqual([expect.stringContaining('Start'), refused, refused, refused]);
  expect([rig.git('status', '-s'), rig.git('branch', '--format=%(refname:short)')]).toEqual(['', 'main']);
  expect(await rig.call('memory.list', { project: rig.project })).toEqual([]);
  expect(rig.session(id).plan).toEqual(plan);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('The mode is still plan');
});

test.each([
  ['edits', true],
  [undefined, false],
] as const)('a plan that is accepted with the mode %s is carried out: %s', async (mode, made) => {
  const rig = await startRig({ permissions: { mode: 'ask' } });
  rig.model.script([call(['submit_plan', plan]), write('made.txt', 'x')]);
  const id = await rig.start('Begin.', { mode: 'plan' });
  await expect.poll(rig.requests).toMatchObject([{ kind: 'plan', workIn: 'ask' }]);
  const requestIds = rig.requests().map(({ id }) => id);
  await rig.call('requests.answer', { requestIds, answer: { kind: 'accept', plan, mode } });
  await rig.idle(id);
  expect([rig.session(id).mode, rig.has('made.txt')]).toEqual([mode ?? 'plan', made]);
  expect(rig.model.of('lead')[1]?.results[0]).toContain(made ? 'The mode is now edits' : 'still plan');
});

test("an explorer reads git's history, without the files that are protected", async () => {
  const rig = await startRig({ permissions: { mode: 'edits', rules: [{ action: 'deny', path: 'private' }] } });
  initRepository(rig, { 'a.txt': 'alpha\n', 'private/p.txt': 'HIDDEN\n', '.env': 'HIDDEN\n' });
  const history = (path: string, what: string): [string, object] => ['read_file', { path, history: what }];
  const reads = call(
    history('a.txt', 'log'),
    history('a.txt', 'blame'),
    history('.', 'HEAD'),
    history('private/p.txt', 'HEAD'),
    history('.', 'HEAD:.env'),
    history('.', '--output=made'),
  );
  rig.model.script(inTurns({ lead: [call(delegate('scout', 'explorer'))], scout: [reads] }));
  await rig.run();
  const { results, heard } = rig.model.of('scout')[1] ?? {};
  expect(results).toEqual(
    [
      /Test: Start$/,
      /\(Test .*alpha$/,
      /Protected files were left out.*\+alpha$/s,
      /^Refused/,
      /no commit/,
      /no commit/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect([heard?.includes('HIDDEN'), rig.has('made')]).toEqual([false, false]);
});
