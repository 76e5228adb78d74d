// Worktrees, checks and landing. The check is `true`, so all the time is Coppice's and git's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Contender } from './contenders.ts';
import { runTrial } from './engine.ts';
import type { Figures } from './figures.ts';
import type { Call } from './model-server.ts';

const FILES = 20_000;
const WIDTH = 10;
const LAYERS = 10;
const TASK_MS = 2000;

function commitFiles(cwd: string, count: number): void {
  const entries = Array.from({ length: count }, (_, at) => {
    const text = `export const value${at} = ${at};\n`.repeat(20);
    return `M 100644 inline part${at % 40}/folder${at % 800}/file${at}.ts\ndata ${text.length}\n${text}\n`;
  });
  const input = `commit refs/heads/bench\ncommitter Bench <bench@example.org> 0 +0000\ndata 5\nStart\n${entries.join('')}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd, input });
  // Git reads a file again for as long as it is no older than the index.
  execFileSync('sh', ['-c', 'git checkout -q bench && sleep 1 && git status -s'], { cwd });
}

const ownFile = (who: string): Call[] => [['write_file', { path: `${who}.txt`, content: who }]];

/** Ten children in worktrees of a large repository, against `git worktree add` in the same run. */
export async function largeRepository(contender: Contender): Promise<Figures> {
  const children = Array.from({ length: WIDTH }, (_, at) => `child${at}`);
  const start = (name: string): Call => [
    'subagent',
    { agent: 'general', description: name, prompt: `[as:${name}] Write.`, isolation: 'worktree' },
  ];
  const turns: Call[][] = [children.map(start), [['wait_agents', {}]], [['land_changes', {}]]];
  let plainMs = 0;
  const { lead } = await runTrial(contender, {
    files: 0,
    lines: 0,
    width: WIDTH,
    settings: { checks: ['true'] },
    prepare: (cwd) => {
      commitFiles(cwd, FILES);
      const from = performance.now();
      for (const name of children) execFileSync('git', ['worktree', 'add', '-q', '--detach', `../${name}`], { cwd });
      plainMs = (performance.now() - from) / WIDTH;
    },
    script: async ({ who, step, body }) => {
      if (who !== 'lead') return step === 0 ? ownFile(who) : 'Done.';
      assert.ok(step < turns.length || body.toString().match(/Landed 1 file, checks passed/g)?.length === WIDTH);
      return turns[step] ?? 'Done.';
    },
  });
  const [first, , checked, landed] = lead;
  assert.ok(first && checked && landed, 'it stopped early');
  return {
    'one plain worktree, ms': plainMs,
    'all checked, × plain worktrees in turn': (checked.at - first.repliedAt) / (plainMs * WIDTH),
    'all landed, × one plain worktree': (landed.at - checked.repliedAt) / plainMs,
  };
}

/** Each task waits for `needs` of the layer before it, and takes two requests of a second each. */
export async function hundredTasks(contender: Contender, needs: number): Promise<Figures> {
  const nameOf = (layer: number, at: number): string => `task${layer}x${at % WIDTH}`;
  const tasks = Array.from({ length: LAYERS * WIDTH }, (_, at) => {
    const layer = Math.floor(at / WIDTH);
    const id = nameOf(layer, at);
    const after = Array.from({ length: layer > 0 ? needs : 0 }, (_, next) => nameOf(layer - 1, at + next));
    return { id, description: id, prompt: `[as:${id}] Write.`, after };
  });
  const { lead } = await runTrial(contender, {
    files: 0,
    lines: 0,
    width: WIDTH,
    settings: { checks: ['true'], subagents: { concurrency: WIDTH } },
    prepare: (cwd) => commitFiles(cwd, 100),
    script: async ({ who, step, body }) => {
      if (who === 'lead') {
        assert.ok(step < 2 || body.includes(`${tasks.length} of ${tasks.length} tasks landed`), 'a task did not land');
        return step === 0 ? [['queue_tasks', { tasks }]] : 'Done.';
      }
      await sleep(TASK_MS / 2);
      return step === 0 ? ownFile(who) : 'Done.';
    },
  });
  const [first, , last] = lead;
  assert.ok(first && last, 'it stopped early');
  return { [`100 tasks after ${needs} each, × their longest chain`]: (last.at - first.repliedAt) / (LAYERS * TASK_MS) };
}
