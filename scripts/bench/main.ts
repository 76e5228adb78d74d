// `npm run bench [-- PART…] [--runs N] [--minutes N]`. docs/performance.md has the parts and the method.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Fault } from '#shared/errors.ts';
import { BUILD, run, script, tool } from '../command.ts';
import { needSystemPackages, onOwnDisplay, SANDBOX_PACKAGES, WINDOW_TEST_PACKAGES } from '../system.ts';
import { type Contender, coppice, peers } from './contenders.ts';
import { fanOut, longRun, sandboxCost, startAndStep } from './engine.ts';
import { type Figures, medians, table } from './figures.ts';
import { hundredTasks, largeRepository } from './landing.ts';

type Measure = (contender: Contender) => Promise<Figures>;

/** Contenders take turns at each measure, so that a slow minute of the machine slows them all. */
async function compare(contenders: Contender[], measures: Measure[], runs: number): Promise<void> {
  const samples = new Map(contenders.map((contender): [Contender, Figures[]] => [contender, []]));
  for (let round = 0; round < runs; round++) {
    for (const measure of measures) for (const [contender, figures] of samples) figures.push(await measure(contender));
  }
  console.log(`\n${table(Object.fromEntries([...samples].map(([{ name }, figures]) => [name, medians(figures)])))}`);
}

const widths = (...all: number[]): Measure[] => all.map((width) => (contender) => fanOut(contender, width));
const needing = (...all: number[]): Measure[] => all.map((needs) => (contender) => hundredTasks(contender, needs));
const lengths = (...all: number[]): Measure[] => all.map((steps) => (contender) => longRun(contender, steps));

const PARTS: Record<string, (amounts: { runs: number; minutes: number }) => Promise<void>> = {
  engine: ({ runs }) => compare([coppice, ...peers], [startAndStep, ...widths(5, 50)], runs),
  // A peer takes about a minute for this.
  wide: ({ runs }) => compare([coppice, ...peers], widths(200), peers.length > 0 ? 1 : runs),
  growth: ({ runs }) => compare([coppice], [...widths(50, 500), ...lengths(100, 1000)], runs),
  sandbox: ({ runs }) => {
    needSystemPackages(SANDBOX_PACKAGES);
    return compare([coppice], [sandboxCost], runs);
  },
  landing: ({ runs }) => compare([coppice], [largeRepository], runs),
  tasks: ({ runs }) => compare([coppice], needing(1, 10), runs),
  window: async ({ runs }) => (await import('./window/measure.ts')).measureWindow(runs),
  soak: async ({ minutes }) => (await import('./window/soak.ts')).soak(minutes),
};
const WINDOWED = ['window', 'soak'];

function amount(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Fault(`--${flag} takes a whole number from 1 up.`);
  return Number(text);
}

await script(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { runs: { type: 'string', default: '3' }, minutes: { type: 'string', default: '20' } },
  });
  const amounts = { runs: amount('runs', values.runs), minutes: amount('minutes', values.minutes) };
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Fault(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(', ')}.`);
  if (process.platform !== 'linux') throw new Fault('The benchmarks read /proc, so they need Linux.');
  const chosen = Object.entries(PARTS).filter(([name]) => positionals.length === 0 || positionals.includes(name));

  run(BUILD);
  if (chosen.some(([name]) => WINDOWED.includes(name)) && !process.env.COPPICE_BENCH_DISPLAY) {
    needSystemPackages(WINDOW_TEST_PACKAGES);
    const env = { ...process.env, COPPICE_BENCH_DISPLAY: 'own' };
    return run(onOwnDisplay([...tool('tsx'), ...process.argv.slice(1)]), { env });
  }
  const [memoryGb, cores] = [Math.round(totalmem() / 2 ** 30), cpus()];
  console.log(`${cores.length} × ${cores[0]?.model}, ${memoryGb} GB, Node ${process.versions.node}`);
  for (const [, part] of chosen) await part(amounts);
});
