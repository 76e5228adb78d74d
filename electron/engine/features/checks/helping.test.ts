import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { initRepository, inTurns, isolate, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { say } from '#testing/scripted-model.ts';

test('a failure goes back to its author twice, with its failing line and a log to read, and is then reported', async () => {
  const check = 'seq -f "ok %g" 5000; echo "not ok - try $(cat try)"; seq -f "ok %g" 5000; exit 1';
  const rig = await startRig({ checks: [check] });
  initRepository(rig, {});
  const tries = [1, 2, 3, 4].flatMap((number) => [write('try', `${number}\n`), say(`Answer ${number}.`)]);
  rig.model.script(inTurns({ lead: [isolate('kid'), waitAgents()], kid: tries }));
  const id = await rig.run();

  expect(rig.model.of('kid')).toHaveLength(6);
  expect(rig.model.of('kid')[2]?.heard).toMatch(/exit 1\nnot ok - try 1\nExit code 1\.\nWhole log: /);
  const report = rig.model.of('lead').at(-1)?.results[0];
  expect(report).toMatch(
    /Answer 3\.\n.*not landed yet\.\n.*It changed 1 file: try \(added, \+1 -0\)\.\n.*Checks failed.*\n.*\nnot ok - try 3/,
  );
  expect(readFileSync(rig.children(id)[0]?.checks?.failure?.log ?? '', 'utf8').split('\n')).toHaveLength(10_002);
});

test('an author that changes nothing is not asked again, and one out of tool calls is not asked at all', async () => {
  const rig = await startRig({ checks: ['echo ran >> "$COPPICE_HOME/../runs"; false'], subagents: { toolCalls: 2 } });
  initRepository(rig, {});
  rig.model.script(
    inTurns({
      lead: [isolate('idle', 'spent'), waitAgents()],
      idle: [write('a', '')],
      spent: [write('b', ''), write('c', '')],
    }),
  );
  await rig.run();
  expect([rig.model.of('idle').length, rig.model.of('spent').length, rig.read('../runs')]).toEqual([
    3,
    3,
    'ran\nran\n',
  ]);
});

test.each([
  ['a program that was never there', 'touch a', 'The program no-such-tool was not found.', 2],
  ['a program that it brought in', 'echo other-tool > run.sh', undefined, 3],
  ['a script that it deleted', 'rm run.sh', undefined, 3],
])('the lack of %s is blamed rightly', async (_, command, environment, requests) => {
  const rig = await startRig({ ...AUTO, checks: ['sh -c ./run.sh'] });
  rig.put('run.sh', 'no-such-tool\n');
  chmodSync(rig.path('run.sh'), 0o755);
  initRepository(rig, {});
  rig.model.script([shell(command)]);
  const { checks } = rig.session(await rig.run());
  expect([checks?.state, checks?.failure?.environment, rig.model.of('lead').length]).toEqual([
    'failed',
    environment,
    requests,
  ]);
});

const SUITE = 'for f in tests/*.sh; do sh "$f" || { echo "FAIL $f"; exit 1; }; done';

test('with proveTests a report says whether the new tests need the change', async () => {
  const rig = await startRig({ ...AUTO, proveTests: true, checks: ['test -f lib', SUITE] });
  initRepository(rig, { lib: 'old\n', 'tests/base.sh': 'true\n' });
  rig.model.script(
    inTurns({
      lead: [isolate('real', 'hollow', 'none'), waitAgents()],
      real: [shell('echo new > lib; echo "grep -q new lib" >> tests/base.sh')],
      hollow: [shell('echo new > lib; echo true > tests/hollow.sh')],
      none: [shell('echo new > lib')],
    }),
  );
  const id = await rig.run();
  expect(rig.children(id).map(({ checks }) => checks?.proof?.kind)).toEqual(['fail', 'pass', undefined]);
  const heard = rig.model.of('lead').at(-1)?.heard;
  expect(heard).toMatch(/Tests fail without the change\. .* with the new tests\/base\.sh/);
  expect(heard).toMatch(/Tests pass without the change too\. .*tests\/hollow\.sh/);
  expect(rig.git('worktree', 'list').split('\n')).toHaveLength(4);
});

test('asked by the person, a proof leaves their files alone and does not count a failure that was there before', async () => {
  const rig = await startRig({ ...AUTO, checks: [`test -f .env && ${SUITE}`] });
  initRepository(rig, { '.gitignore': '.env\n', lib: 'old\n', 'tests/old.sh': 'true\n' });
  rig.put('.env', '');
  rig.model.script([write('lib', 'new\n'), say('Done.'), write('tests/a.sh', 'grep -q new lib\n')]);
  const sessionId = await rig.run();
  await expect(rig.call('checks.prove', { sessionId })).rejects.toThrow('nothing to try');
  await rig.call('sessions.send', { sessionId, text: 'Test it.' });
  await rig.idle(sessionId);
  await Promise.all([1, 2].map(() => rig.call('checks.prove', { sessionId })));
  expect(rig.events(sessionId, 'card').map(({ card }) => card.kind)).toEqual(['checks', 'checks', 'proof']);
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'passed', stale: false, proof: { kind: 'unknown' } });
  expect(rig.read('lib')).toBe('new\n');
});

test('agents are told the checks, the branch and the uncommitted files, and siblings differ only at the end', async () => {
  const rig = await startRig({ checks: ['true the-check'] });
  initRepository(rig, {});
  rig.git('checkout', '--quiet', '-b', 'topic');
  rig.put('mine.txt', '');
  rig.model.script(inTurns({ lead: [isolate('a', 'b'), waitAgents(), write('later.txt', '')] }));
  const sessionId = await rig.run();
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await rig.idle(sessionId);

  const systems = (who: string) => [...new Set(rig.model.of(who).map(({ body }) => String(body.messages[0].content)))];
  expect(systems('lead')).toEqual([
    expect.stringMatching(/`true the-check`[\s\S]*branch topic, uncommitted changes in "mine.txt"\./),
  ]);
  const [a, b] = ['a', 'b'].map((who) => systems(who)[0]?.split('# Environment') ?? []);
  expect(a?.[0]).toBe(b?.[0]);
  expect(a?.[1]).toMatch(/branch coppice\/task-a-\w+, uncommitted changes in "mine.txt"/);
});
