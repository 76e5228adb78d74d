import type { ServerResponse } from 'node:http';
import fc from 'fast-check';
import type { Session } from '#shared/session.ts';
import { initRepository, numbered } from '../repository.ts';
import { makeScratch } from '../scratch.ts';
import { type Asked, startModel } from '../scripted-model.ts';
import { type EngineProcess, startEngine } from './engine-process.ts';

export const FILES = ['a.txt', 'b.txt', 'c.txt'];
export const POOL_WIDTH = 2;
/** The checks fail while a file holds this word. */
export const BUG = 'BUG';
export const CHECK = `! grep -q ${BUG} *.txt`;

function diceOf(seed: number) {
  const rolls = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 2000 });
  let at = 0;
  const below = (bound: number) => rolls[at++ % rolls.length] % bound;
  return { below, oneIn: (odds: number) => below(odds) === 0, pick: <Item>(from: Item[]) => from[below(from.length)] };
}

/** A repository with uncommitted work, a model that answers when a move tells it to, and what the story knows of them. */
export async function makeWorld(host: string, seed: number) {
  const scratch = makeScratch();
  const dice = diceOf(seed);
  initRepository(scratch, Object.fromEntries(FILES.map((name) => [name, numbered()])));
  scratch.put('a.txt', `${numbered()}mine 0\n`);
  scratch.configure({
    model: 'scripted',
    permissions: { mode: dice.oneIn(4) ? 'ask' : 'auto' },
    checks: [CHECK],
    subagents: { concurrency: POOL_WIDTH, depth: 2 },
    goal: { rounds: 1 },
  });
  /** The requests that wait for a reply. */
  const asking = new Map<ServerResponse, Asked>();
  const model = await startModel((asked) => (response) => {
    if (response.closed) return;
    asking.set(response, asked);
    response.on('close', () => asking.delete(response));
  });
  const env = { ...scratch.env, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'sk-test-0123456789' };
  let serial = 0;

  const world = {
    ...scratch,
    dice,
    model,
    asking,
    /** The first is restarted when it dies. The second comes and goes. */
    engines: [] as EngineProcess[],
    /** As last looked at. */
    sessions: [] as Session[],
    /** As they were after each change of a status since then. */
    trees: [] as Session[][],
    /** The person's lines, each with its file. */
    lines: new Map([['mine 0', 'a.txt']]),
    /** The highest that each total has been. */
    totals: new Map<string, number>(),
    /** Something has changed files in a way that the first engine can only find out by looking. */
    unseen: false,
    effects: 0,
    story: [] as string[],
    /** What was seen to go wrong in the middle of a step. */
    broken: [] as string[],
    next: () => ++serial,
    start: () =>
      startEngine(host, env, (news) => {
        if (news.kind === 'effect') world.effects++;
        if (news.kind === 'tree') world.trees.push(news.tree);
        if (news.kind === 'bug') world.broken.push(news.text);
      }),
    async end() {
      await Promise.all(world.engines.map((engine) => engine.kill()));
      model.close();
    },
  };
  world.engines.push(world.start());
  return world;
}

export type World = Awaited<ReturnType<typeof makeWorld>>;
