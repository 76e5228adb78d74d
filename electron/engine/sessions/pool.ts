import PQueue from 'p-queue';
import type { Config } from '../config/config.ts';
import type { Agent } from './run.ts';

/** A queue that a child must pass, and how many may be past it at once. */
export interface Lane {
  key: string;
  width: number;
}

/** All projects share one lane, except that a project which sets a width of its own gets a lane of its own. */
export function projectLane(config: Config, project?: string): Lane {
  const { concurrency: width } = config.settings(project).subagents;
  return { key: width === config.settings().subagents.concurrency ? 'shared' : `project:${project}`, width };
}

/** The agent's own limit comes first, so that a child held back by it blocks no place in the pool. */
export function lanesFor(config: Config, project: string, agent: Agent): Lane[] {
  const own = agent.concurrency ? [{ key: `agent:${agent.name}`, width: agent.concurrency }] : [];
  return [...own, projectLane(config, project)];
}

/** Decides which children work. Each running child holds one slot of a p-queue, and gives it up while it waits. */
export class Pool {
  readonly #queues = new Map<string, PQueue>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  busy(key: string): number {
    return this.#queues.get(key)?.pending ?? 0;
  }

  /** Narrowing interrupts nobody: the lane drains to its new width. */
  resize({ key, width }: Lane): PQueue {
    const queue = this.#queues.get(key) ?? new PQueue().on('active', this.#onChange).on('next', this.#onChange);
    this.#queues.set(key, queue);
    if (queue.concurrency !== width) queue.concurrency = width;
    return queue;
  }

  /** Waits for a place in every lane, in order, and returns the function that gives them back. */
  async take(lanes: Lane[], signal: AbortSignal, priority: number): Promise<() => void> {
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    try {
      for (const lane of lanes) await this.#enter(this.resize(lane), released, signal, priority);
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  // The signal is kept from p-queue, which would free the place of a child that is still winding down.
  #enter(queue: PQueue, released: Promise<void>, signal: AbortSignal, priority: number): Promise<void> {
    signal.throwIfAborted();
    return new Promise((entered, refused) => {
      const onAbort = (): void => refused(signal.reason);
      signal.addEventListener('abort', onAbort, { once: true });
      const stay = (): Promise<void> => {
        signal.removeEventListener('abort', onAbort);
        entered();
        return released;
      };
      void queue.add(stay, { priority });
    });
  }
}
