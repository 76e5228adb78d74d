import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startCliRig } from '#testing/cli.ts';
import { call, delegate, say } from '#testing/scripted-model.ts';

const CHILDREN = Array.from({ length: 20 }, (_, at) => `child${at}`);
const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 3);
/** A whole run commits a little more than this many events. */
const EVENTS = 380;

/** Each round kills twice: once in the first run, and once in the run that resumes it. A moment is a count of events, then a delay. */
const moment = (least: number, most: number) =>
  fc.record({ events: fc.integer({ min: least, max: most }), delay: fc.nat(15) });
const rounds = fc.sample(fc.noBias(fc.tuple(moment(8, EVENTS), moment(1, EVENTS / 2))), { seed: 1, numRuns: ROUNDS });

test.each(rounds)(
  'killed at %j and %j, a 20-child run resumes, reports once and repeats no command',
  async (...kills) => {
    const rig = await startCliRig({ subagents: { perTurn: 20 } });
    let kill: (() => void) | undefined;
    rig.model.script(({ who, step, results, heard }) => {
      // A run that would finish before its moment is killed at its last request, so that every kill lands.
      if (who === 'lead' && heard.match(/<<\w+>>/g)?.length === CHILDREN.length) kill?.();
      // Told that a call had no effect, a model makes it again.
      if (who === 'lead') {
        const missing = CHILDREN.slice(heard.match(/Started general subagent/g)?.length ?? 0);
        return missing.length > 0 ? call(...missing.map((name) => delegate(name))) : say('Standing by.');
      }
      const again = step === 0 || results[0]?.includes('had no effect');
      return again ? call(['shell', { command: `echo ${who} >> ran` }]) : say(`<<${who}>>`);
    });

    for (const [at, { events, delay }] of kills.entries()) {
      const { child, ended } = rig.start('--auto', '--json', at === 0 ? 'Go.' : '--continue');
      kill = () => child.kill('SIGKILL');
      let seen = 0;
      child.stdout.on('data', (text) => {
        seen += text.split('\n').length - 1;
        if (seen >= events) setTimeout(kill, delay);
      });
      await ended;
      expect(child.signalCode, 'the kill landed').toBe('SIGKILL');
    }
    kill = undefined;
    expect(await rig.run('--auto', '--continue')).toMatchObject({ code: 0, stdout: 'Standing by.\n' });

    expect(rig.model.flaws).toEqual([]);
    expect(
      rig.model
        .of('lead')
        .at(-1)
        .heard.match(/<<\w+>>/g)
        .sort(),
    ).toEqual(CHILDREN.map((name) => `<<${name}>>`).sort());
    const ran = rig.read('ran').trimEnd().split('\n');
    for (const name of CHILDREN) {
      const inDoubt = rig.model.of(name).at(-1).heard.includes('outcome unknown');
      expect(inDoubt ? [0, 1] : [1], name).toContain(ran.filter((line) => line === name).length);
    }
  },
  120_000,
);
