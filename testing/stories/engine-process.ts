import { fork } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { EngineMethodName, Input, Output } from '#shared/api/index.ts';
import type { Session } from '#shared/session.ts';
import { bundle } from '../../scripts/build-node.ts';

export type Mishap = { kind: 'kill' } | { kind: 'save'; path: string; text: string };

type OrderBody =
  | { kind: 'call'; name: EngineMethodName; input: never }
  /** The mishap strikes after that many effects, or at the order `strike`. */
  | { kind: 'plan'; after: number; mishap: Mishap }
  | { kind: 'strike' | 'close' };
export type Order = OrderBody & { id: number };

export type News =
  | { kind: 'answer'; id: number; value?: unknown; refusal?: string }
  | { kind: 'effect' }
  /** As it is after a commit that changed a status. */
  | { kind: 'tree'; tree: Session[] }
  | { kind: 'bug'; text: string };

/** The engine said no, or died before it could answer. */
export class Refusal extends Error {}

/** Bundles the engine into `folder`, since loading the sources would take seconds at each start. */
export async function buildHost(folder: string) {
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  await bundle([{ in: 'testing/stories/engine-host.ts', out: 'host' }], folder);
  return join(folder, 'host.js');
}

/** These processes are too short-lived to earn back the cost of optimizing their code. */
const NODE_FLAGS = ['--no-opt', '--liftoff-only', '--wasm-lazy-compilation'];

export function startEngine(host: string, env: NodeJS.ProcessEnv, hear: (news: News) => void) {
  const child = fork(host, { env, execArgv: NODE_FLAGS });
  const waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  let serial = 0;
  child.on('message', (news: News) => {
    if (news.kind !== 'answer') return hear(news);
    if (news.refusal) waiting.get(news.id).reject(new Refusal(news.refusal));
    else waiting.get(news.id).resolve(news.value);
  });
  const ended = new Promise<void>((resolve) => {
    child.on('close', (code) => {
      if (code !== null) hear({ kind: 'bug', text: `The engine exited with code ${code}.` });
      engine.alive = false;
      for (const { reject } of waiting.values()) reject(new Refusal('The engine died.'));
      resolve();
    });
  });
  const order = (body: OrderBody) =>
    new Promise((resolve, reject) => {
      if (!engine.alive) throw new Refusal('The engine is dead.');
      waiting.set(++serial, { resolve, reject });
      // A message that cannot be sent is refused when the process's end is noticed.
      child.send({ ...body, id: serial }, () => {});
    });
  const engine = {
    alive: true,
    order,
    call: <Name extends EngineMethodName>(name: Name, input: Input<Name>) =>
      order({ kind: 'call', name, input: input as never }) as Promise<Output<Name>>,
    kill() {
      child.kill('SIGKILL');
      return ended;
    },
  };
  return engine;
}

export type EngineProcess = ReturnType<typeof startEngine>;
