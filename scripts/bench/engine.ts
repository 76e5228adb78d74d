// Times are read at the model server, so every agent is measured the same way.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Contender } from './contenders.ts';
import { type Figures, median } from './figures.ts';
import { type Call, type Exchange, type Request, startModelServer } from './model-server.ts';
import { familyOf, residentMb } from './process-use.ts';

const LATENCY_MS = 200;
const CHILD_READS = 5;
const COMMANDS = 40;
const TIMEOUT_MS = 300_000;

interface Workload {
  files: number;
  lines: number;
  width: number;
  /** Further settings, for Coppice. */
  settings?: object;
  /** Fills the project, which is an empty repository. */
  prepare?(cwd: string): void;
  script(request: Request, file: (index: number) => string): Promise<string | Call[]>;
}

interface Trial {
  startedAt: number;
  lead: Exchange[];
  peakMb: number;
  databaseKb: number;
}

export async function runTrial(contender: Contender, workload: Workload): Promise<Trial> {
  const { files, lines, width, settings, prepare, script } = workload;
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-bench-')));
  const [home, cwd] = [join(root, 'home'), join(root, 'project')];
  const file = (index: number): string => join(cwd, `f${index}.ts`);
  for (const folder of [home, cwd]) mkdirSync(folder);
  for (let index = 0; index < files; index++)
    writeFileSync(file(index), `export const value${index}x = ${index};\n`.repeat(lines));
  execFileSync('git', ['init', '-q'], { cwd });
  prepare?.(cwd);
  const server = await startModelServer((request) => script(request, file));
  try {
    const {
      argv: [program = '', ...args],
      env,
    } = contender.launch({ home, url: server.url, prompt: '[as:lead] Begin.', width, settings });
    const startedAt = performance.now();
    const child = spawn(program, args, {
      cwd,
      env: { PATH: process.env.PATH, HOME: home, PWD: cwd, ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
      timeout: TIMEOUT_MS,
    });
    let lastWords = '';
    child.stderr.on('data', (chunk) => {
      lastWords = `${lastWords}${chunk}`.slice(-1000);
    });
    let peakMb = 0;
    const sampler = setInterval(() => {
      peakMb = Math.max(peakMb, residentMb(familyOf(child.pid ?? 0)));
    }, 100);
    await once(child, 'exit').finally(() => clearInterval(sampler));
    assert.equal(child.exitCode, 0, `${contender.name} did not end well:\n${lastWords}`);
    const database = join(home, 'coppice', 'coppice.db');
    const databaseKb = existsSync(database) ? statSync(database).size / 1024 : 0;
    return { startedAt, peakMb, databaseKb, lead: server.exchanges.filter(({ who }) => who === 'lead') };
  } finally {
    server.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A run counts only if each read brought its file back. */
function assertRead({ body, step }: Request): void {
  assert.ok(step === 0 || body.lastIndexOf(`value${step - 1}x`) >= 0, 'a read did not return its file');
}

/** One agent reads files in turn, from a model that answers at once. */
async function solo(contender: Contender, steps: number, lines: number): Promise<Trial & { gaps: number[] }> {
  const trial = await runTrial(contender, {
    files: steps,
    lines,
    width: 1,
    script: async (request, file) => {
      if (request.who !== 'lead') return 'Aside.';
      assertRead(request);
      return request.step < steps ? [contender.read(file(request.step))] : 'Done.';
    },
  });
  assert.equal(trial.lead.length, steps + 1, 'it stopped early');
  return { ...trial, gaps: trial.lead.slice(1).map(({ at }, index) => at - (trial.lead[index]?.repliedAt ?? 0)) };
}

export async function startAndStep(contender: Contender): Promise<Figures> {
  const { lead, startedAt, gaps } = await solo(contender, 50, 100);
  return { 'start to first request, ms': (lead[0]?.at ?? 0) - startedAt, 'overhead per step, ms': median(gaps) };
}

/** The time from a reply that runs a trivial command to the request that holds its output. */
async function commandTimes(contender: Contender, mode: string): Promise<number[]> {
  const { lead } = await runTrial(contender, {
    files: 100,
    lines: 10,
    width: 1,
    settings: { permissions: { mode } },
    script: async ({ who, step, body }) => {
      if (who !== 'lead') return 'Aside.';
      assert.ok(step === 0 || body.includes(`ran-${step}-`), 'a command did not run');
      return step < COMMANDS ? [['shell', { command: `echo ran-$((${step} + 1))-` }]] : 'Done.';
    },
  });
  assert.equal(lead.length, COMMANDS + 1, 'it stopped early');
  return lead.slice(1).map(({ at }, index) => at - (lead[index]?.repliedAt ?? 0));
}

export async function sandboxCost(contender: Contender): Promise<Figures> {
  const [free, confined] = [await commandTimes(contender, 'auto'), await commandTimes(contender, 'sandbox')];
  return {
    'a command, unconfined, ms': median(free),
    'the sandbox adds to a command, ms': median(confined) - median(free),
    "the sandbox adds to a session's first command, ms": (confined[0] ?? 0) - (free[0] ?? 0),
  };
}

export async function longRun(contender: Contender, steps: number): Promise<Figures> {
  const { gaps, peakMb, databaseKb } = await solo(contender, steps, 10);
  return {
    [`${steps} steps, overhead in all, ms`]: gaps.reduce((sum, gap) => sum + gap),
    [`${steps} steps, peak memory, MB`]: peakMb,
    [`${steps} steps, database, KB`]: databaseKb,
  };
}

/** Each child makes six model calls. "× limit" is the time until the lead holds every report, over one child's model time. */
export async function fanOut(contender: Contender, width: number): Promise<Figures> {
  const children = Array.from({ length: width }, (_, index) => `child${index}`);
  let allInAt: number | undefined;
  const { lead, peakMb } = await runTrial(contender, {
    files: CHILD_READS,
    lines: 100,
    width,
    script: async (request, file) => {
      const { who, step, body, at } = request;
      if (who === 'lead' && step === 0)
        return children.map((name) => contender.delegate(`[as:${name}] Read the files.`));
      if (who === 'lead' && new Set(body.toString().match(/child\d+ found it/g)).size === width) allInAt ??= at;
      if (!who.startsWith('child')) return 'Noted.';
      assertRead(request);
      await sleep(LATENCY_MS);
      return step < CHILD_READS ? [contender.read(file(step))] : `${who} found it`;
    },
  });
  assert.ok(allInAt, 'a report never reached the lead');
  return {
    [`${width} children, × limit`]: (allInAt - (lead[0]?.repliedAt ?? 0)) / (LATENCY_MS * (CHILD_READS + 1)),
    [`${width} children, peak memory, MB`]: peakMb,
  };
}
