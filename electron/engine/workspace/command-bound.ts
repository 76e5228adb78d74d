import { availableParallelism, freemem, totalmem } from 'node:os';
import { Fault } from '#shared/errors.ts';
import { plural } from '#shared/plural.ts';
import type { MachineLimits } from '../base/host.ts';
import { query } from '../base/start-program.ts';
import { SYSTEM } from '../base/system.ts';
import { processorUse } from './process-tree.ts';

/** Heavy and ordinary commands each have places of their own, so neither waits behind the other. Light ones need none. */
export type Weight = 'light' | 'ordinary' | 'heavy';

export interface Wish {
  id: string;
  weight: Weight;
  background: boolean;
  signal: AbortSignal;
  /** Hears what the command waits for, at first and whenever that changes. */
  onWait(cause: string): void;
}

export interface Place {
  /** From now on, the place is free whenever this process and its descendants rest. */
  follow(pid: number): void;
  leave(): void;
}

interface Holder extends Pick<Wish, 'id' | 'weight' | 'background'> {
  pid?: number;
  used?: { ms: number; at: number };
  restedAt?: number;
}

interface Waiter extends Wish {
  since: number;
  cause?: string;
  admit(place: Place): void;
  refuse(reason: unknown): void;
}

const LOOK_MS = 400;
/** Processes are looked at only while a command waits, so what was seen goes out of date. */
const REST_HOLDS_MS = 5000;
const BUSY_SHARE = 0.1;
const RESERVE_BYTES = Math.min(2 ** 30, totalmem() / 10);

let freePercent = 100;

/** Where it takes a program to tell, the answer serves the next look. */
function freeBytes(): number {
  if (!SYSTEM.memoryLookup) return freemem();
  void query(SYSTEM.memoryLookup).then((percent) => {
    freePercent = Number(percent ?? 100);
  });
  return (totalmem() * freePercent) / 100;
}

function thisMachine(): MachineLimits {
  const cores = availableParallelism();
  return {
    places: Math.max(2, cores),
    background: Math.max(32, 4 * cores),
    patienceMs: 30_000,
    shortOfMemory: () => freeBytes() < RESERVE_BYTES,
  };
}

/**
 * Bounds the commands of all agents together. No wait is endless: a command that rests, as a dev server does, holds
 * no place, and one in the foreground waits only for others in the foreground, which all have a timeout.
 */
export class CommandBound {
  readonly #limits: MachineLimits;
  readonly #storedInBackground: () => string[];
  readonly #holders = new Set<Holder>();
  readonly #waiters = new Set<Waiter>();
  /** When a background command last started or ended. */
  #turnedAt = 0;
  #looking = false;

  /** `storedInBackground` gives the ids of background commands, those of earlier and other engines included. */
  constructor(storedInBackground: () => string[], limits: Partial<MachineLimits> = {}) {
    this.#storedInBackground = storedInBackground;
    this.#limits = { ...thisMachine(), ...limits };
  }

  /** Waits until the command may start. Throws a `Fault` for a background command that no wait would make room for. */
  enter(wish: Wish): Promise<Place> {
    const { signal } = wish;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const settling =
        <Value>(settle: (value: Value) => void) =>
        (value: Value): void => {
          this.#waiters.delete(waiter);
          signal.removeEventListener('abort', abort);
          settle(value);
        };
      const waiter: Waiter = { ...wish, since: Date.now(), admit: settling(resolve), refuse: settling(reject) };
      const abort = (): void => waiter.refuse(signal.reason);
      signal.addEventListener('abort', abort);
      this.#waiters.add(waiter);
      this.#serve();
    });
  }

  #serve(): void {
    for (const waiter of this.#waiters) {
      try {
        const cause = this.#obstacle(waiter);
        if (!cause) waiter.admit(this.#placeFor(waiter));
        else if (cause !== waiter.cause) waiter.onWait(cause);
        waiter.cause = cause;
      } catch (error) {
        waiter.refuse(error);
      }
    }
    if (this.#waiters.size === 0 || this.#looking) return;
    this.#looking = true;
    void this.#look().then(() => {
      setTimeout(() => {
        this.#looking = false;
        this.#serve();
      }, LOOK_MS / 2);
    });
  }

  #obstacle({ weight, background, since }: Waiter): string | undefined {
    if (weight === 'light' && !background) return undefined;
    const { places, background: most, patienceMs, shortOfMemory } = this.#limits;
    const now = Date.now();
    const holders = [...this.#holders];
    const behind = new Set([
      ...this.#storedInBackground(),
      ...holders.flatMap((one) => (one.background ? one.id : [])),
    ]);
    const busy = holders.filter((one) => one.weight === weight && now - (one.restedAt ?? 0) > REST_HOLDS_MS);
    const inFront = busy.some(({ id }) => !behind.has(id));
    const short = shortOfMemory();
    const stuck = now - this.#turnedAt > patienceMs;

    if (background && (behind.size >= most || (short && behind.size > 0))) {
      if (!stuck) return short ? 'free memory' : 'a background command to end';
      const running = `${plural(behind.size, 'command')} in the background`;
      const why = short ? `memory is short, with ${running}` : `this machine is at its limit of ${running}`;
      throw new Fault(`Not started: ${why}. Stop one that is no longer needed, or run this one in the foreground.`);
    }
    if (weight === 'light' || (!inFront && (!background || (stuck && now - since > patienceMs)))) return undefined;
    if (short && inFront) return 'free memory';
    return busy.length >= places ? 'a free core' : undefined;
  }

  #placeFor({ id, weight, background }: Wish): Place {
    const holder: Holder = { id, weight, background };
    const turn = (): void => {
      if (background) this.#turnedAt = Date.now();
    };
    this.#holders.add(holder);
    turn();
    return {
      follow: (pid) => {
        holder.pid = pid;
      },
      leave: () => {
        this.#holders.delete(holder);
        turn();
        this.#serve();
      },
    };
  }

  /** Finds out which commands rest, from what they have used since the last look. */
  async #look(): Promise<void> {
    const useOf = await processorUse();
    const at = Date.now();
    for (const holder of this.#holders) {
      const { pid, used } = holder;
      if (pid === undefined || holder.weight === 'light' || (used && at - used.at < LOOK_MS)) continue;
      const { ms, running } = useOf(pid);
      const rests = used && !running && Math.abs(ms - used.ms) < BUSY_SHARE * Math.min(at - used.at, REST_HOLDS_MS);
      holder.restedAt = rests ? at : undefined;
      holder.used = { ms, at };
    }
  }
}
