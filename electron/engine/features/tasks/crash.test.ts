import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tasksAmong } from '#shared/tasks.ts';
import { startCliRig } from '#testing/cli.ts';
import { initRepository, queueTasks, write } from '#testing/repository.ts';
import { refuse, textOf } from '#testing/scripted-model.ts';
import { databasePath, openDatabase } from '../../store/database.ts';
import { Store } from '../../store/store.ts';

const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 3);
const TASKS = 7;

/** A `rival` fails only together with another, which no check of its own can show. */
const fate = fc.constantFrom('lands', 'lands', 'lands', 'lands', 'lands', 'fails', 'refused', 'rival', 'rival');
const task = fc.record({ fate, after: fc.uniqueArray(fc.nat(TASKS - 1), { maxLength: 2 }) });
/** A kill comes some milliseconds after the so-manieth event that a landing, a start or an ending makes. */
const kill = fc.record({ events: fc.integer({ min: 1, max: 14 }), delay: fc.nat(60) });
const round = fc.record({
  tasks: fc.array(task, { minLength: TASKS, maxLength: TASKS }),
  kills: fc.tuple(kill, kill, kill),
});
const rounds = fc.sample(fc.noBias(round), { seed: 1, numRuns: ROUNDS }).map((one, at) => ({ ...one, at }));

test.each(rounds)(
  'in round $at no task starts early, and each lands once or is stuck',
  async ({ tasks, kills }) => {
    const rig = await startCliRig({
      checks: ['! ls *.fails && test "$(ls *.rival | wc -l)" -lt 2'],
      subagents: { concurrency: 3 },
    });
    initRepository(rig, {});
    const fileOf = (name: string) => `${name}.${tasks[Number(name.slice(1))].fate}`;
    const graph = Object.fromEntries(
      tasks.map(({ after }, at) => [`t${at}`, after.filter((one) => one < at).map((one) => `t${one}`)]),
    );
    const early: string[] = [];
    let killNow: (() => void) | undefined;
    rig.model.script(({ who, heard, body }) => {
      if (who === 'lead' && heard.includes('can go no further')) return killNow?.();
      if (who === 'lead') return heard.includes('Queued 7 tasks') ? undefined : queueTasks(graph);
      const cwd = /Working folder: (.*)/.exec(textOf(body.messages[0]))[1];
      const lacks = (before: string) => !rig.has(fileOf(before)) || !existsSync(join(cwd, fileOf(before)));
      early.push(...graph[who].filter(lacks).map((before) => `${who} started without ${before}`));
      if (fileOf(who).endsWith('refused')) return refuse(400, 'Not today');
      return existsSync(join(cwd, fileOf(who))) ? undefined : write(fileOf(who), who);
    });

    for (const [at, { events, delay }] of kills.entries()) {
      const { child, ended } = rig.start('--json', at === 0 ? 'Go.' : '--continue');
      // A run that would finish before its moment is killed at its last request, so that every kill lands.
      killNow = () => void child.kill('SIGKILL');
      let seen = 0;
      child.stdout.on('data', (text) => {
        seen += text.match(/"state":"(landing|started|landed|stuck)"/g)?.length ?? 0;
        if (seen >= events) setTimeout(() => child.kill('SIGKILL'), delay);
      });
      await ended;
      expect(child.signalCode, 'the kill landed').toBe('SIGKILL');
    }
    killNow = undefined;
    const { code, stderr } = await rig.run('--continue');

    const sql = await openDatabase(databasePath(rig.home));
    const store = new Store(
      sql,
      () => {},
      () => {},
    );
    const all = tasksAmong(store.all());
    const landings = store
      .events(all[0].treeId, 'card')
      .flatMap(({ card }) => (card.kind === 'landing' ? card.entries : []));
    sql.close();
    const nameOf = ({ title }) => title.replace('Task ', '');
    const stateOf = (name: string) => all.find((one) => nameOf(one) === name).task.state;
    expect([early, all.length, rig.model.flaws]).toEqual([[], TASKS, []]);
    for (const one of all) {
      const name = nameOf(one);
      const file = fileOf(name);
      const lostToRival =
        file.endsWith('rival') && all.some((other) => other !== one && rig.has(`${nameOf(other)}.rival`));
      const own = file.endsWith('lands') || (file.endsWith('rival') && !lostToRival) ? 'landed' : 'stuck';
      const expected = graph[name].every((before) => stateOf(before) === 'landed') ? own : 'waiting';
      const times = landings.filter(
        ({ sessionId, verdict }) => sessionId === one.id && verdict.kind === 'landed',
      ).length;
      expect([name, one.task.state, times, rig.has(file), Boolean(one.task.why)], stderr).toEqual([
        name,
        expected,
        expected === 'landed' ? 1 : 0,
        expected === 'landed',
        expected === 'stuck',
      ]);
    }
    expect(code, stderr).toBe(all.some(({ task }) => task.state === 'stuck') ? 1 : 0);
    expect(
      rig.model
        .of('lead')
        .at(-1)
        .heard.match(/can go no further/g),
    ).toHaveLength(1);
  },
  120_000,
);
