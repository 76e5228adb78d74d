// `npm run bench [-- PART…] [--runs N]`. docs/performance.md has the parts and the method.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Fault } from '#shared/errors.ts';
import { BUILD, run, script } from '../command.ts';
import { type Contender, coppice, peers } from './contenders.ts';
import { fanOut, longRun, startAndStep } from './engine.ts';
import { type Figures, medians, table } from './figures.ts';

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
const lengths = (...all: number[]): Measure[] => all.map((steps) => (contender) => longRun(contender, steps));

const PARTS: Record<string, (runs: number) => Promise<void>> = {
  engine: (runs) => compare([coppice, ...peers], [startAndStep, ...widths(5, 50)], runs),
  // A peer takes about a minute for this.
  wide: (runs) => compare([coppice, ...peers], widths(200), peers.length > 0 ? 1 : runs),
  growth: (runs) => compare([coppice], [...widths(50, 500), ...lengths(100, 1000)], runs),
};

await script(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { runs: { type: 'string', default: '3' } },
  });
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Fault(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(', ')}.`);
  if (!(Number(values.runs) >= 1)) throw new Fault('--runs takes a number from 1 up.');
  if (process.platform !== 'linux') throw new Fault('The benchmarks read /proc, so they need Linux.');
  run(BUILD);
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}`,
  );
  for (const [name, part] of Object.entries(PARTS))
    if (positionals.length === 0 || positionals.includes(name)) await part(Number(values.runs));
});
