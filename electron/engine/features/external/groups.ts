import { Fault } from '#shared/errors.ts';
import type { ExternalAgentSettings, Settings } from '#shared/settings.ts';
import { Signal } from '../../base/signal.ts';
import type { Ending, Run } from '../../sessions/run.ts';

/** How long a worker that was lost is passed over, if there is another. */
const AVOID_MS = 60_000;

export interface Worker {
  name: string;
  settings: ExternalAgentSettings;
}

/** How a run on one worker ended. With `lost`, the connection failed and not the work. */
export type Attempt = Ending & { lost?: boolean };

/** The workers of each group. An agent of the same name hides a group. */
export function groupsOf({ externalAgents }: Settings): Map<string, Worker[]> {
  const groups = new Map<string, Worker[]>();
  for (const [name, settings] of Object.entries(externalAgents)) {
    const { group } = settings;
    if (group && !Object.hasOwn(externalAgents, group))
      groups.set(group, [...(groups.get(group) ?? []), { name, settings }]);
  }
  return groups;
}

/** Gives each session of a group to a worker that has room, and to another when that one is lost. */
export class Groups {
  readonly #busy = new Map<string, number>();
  readonly #lostAt = new Map<string, number>();
  readonly #freed = new Signal();

  async run(run: Run, workers: Worker[], attempt: (worker: Worker) => Promise<Attempt>): Promise<Ending> {
    const losses = new Map<string, number>();
    // The worker that holds its session gets a second try, since a dropped connection often comes back.
    const tries = ({ name }: Worker): number => (name === run.session.external?.worker ? 2 : 1);
    let last: Attempt | undefined;
    for (;;) {
      const left = workers.filter((worker) => (losses.get(worker.name) ?? 0) < tries(worker));
      if (left.length === 0) break;
      const worker = await this.#take(run, left);
      try {
        last = await attempt(worker);
      } finally {
        this.#busy.set(worker.name, this.#load(worker) - 1);
        this.#freed.emit();
      }
      if (!last.lost || run.signal.aborted) {
        this.#lostAt.delete(worker.name);
        return last;
      }
      this.#lostAt.set(worker.name, Date.now());
      losses.set(worker.name, (losses.get(worker.name) ?? 0) + 1);
      run.record({
        type: 'notice',
        level: 'warning',
        text: ('cause' in last && last.cause) || `${worker.name} was lost.`,
      });
    }
    throw new Fault(`No worker of ${run.agent.name} can be reached. ${last && 'cause' in last ? last.cause : ''}`);
  }

  #load({ name }: Worker): number {
    return this.#busy.get(name) ?? 0;
  }

  async #take(run: Run, workers: Worker[]): Promise<Worker> {
    const hasRoom = (worker: Worker): boolean => this.#load(worker) < (worker.settings.concurrency ?? Infinity);
    for (;;) {
      run.signal.throwIfAborted();
      const own = workers.filter(({ name }) => name === run.session.external?.worker);
      const well = workers.filter(({ name }) => Date.now() - (this.#lostAt.get(name) ?? 0) > AVOID_MS);
      const choice = [own, well].find((some) => some.length > 0) ?? workers;
      const [worker] = choice.filter(hasRoom).sort((a, b) => this.#load(a) - this.#load(b));
      if (worker) {
        this.#busy.set(worker.name, this.#load(worker) + 1);
        return worker;
      }
      run.show({ kind: 'working', phase: 'tool', activity: 'Waiting for a worker with room' });
      await this.#freed.next(run.signal);
    }
  }
}
