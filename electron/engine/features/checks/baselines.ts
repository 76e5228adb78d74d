import { z } from 'zod';
import type { Session } from '#shared/session.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';

const baselineSchema = z.object({
  cwd: z.string(),
  /** The files before the work that has yet to be checked. */
  hash: z.string().optional(),
  /** When a file last changed that no hash covers, such as an ignored one. */
  unseenAt: z.number().optional(),
  /** When a command last ran. It may have fixed a failure without changing the hash, as by installing packages. */
  commandAt: z.number().optional(),
});

export type Baseline = z.infer<typeof baselineSchema>;

/**
 * What a session's files are compared with once it has answered. A baseline is stored before the first call that could
 * change them, and stays until the session is done, so it does not matter how or when they change in between.
 */
export class Baselines {
  readonly #store: Store;
  readonly #table: KeyValueTable<Baseline>;

  constructor(store: Store) {
    this.#store = store;
    this.#table = store.table('baselines', baselineSchema);
    store.onEvent((event) => {
      if (event.type === 'status' && event.status.kind === 'done' && this.#table.get(event.sessionId))
        this.#table.delete(event.sessionId);
    });
  }

  of({ id, cwd }: Session): Baseline | undefined {
    const baseline = this.#table.get(id);
    return baseline?.cwd === cwd ? baseline : undefined;
  }

  /** Gives one to the session and to the ancestors whose files it works on, where they have none. */
  async take(session: Session, hashNow: () => Promise<string>): Promise<void> {
    const lacking = (): Session[] => this.#sharing(session).filter((one) => !this.of(one)?.hash);
    if (lacking().length === 0) return;
    const hash = await hashNow();
    for (const one of lacking()) this.#update(one, { hash });
  }

  note(session: Session, facts: Pick<Baseline, 'unseenAt' | 'commandAt'>): void {
    for (const one of this.#sharing(session)) this.#update(one, facts);
  }

  /** The files as of `hash` are dealt with. A background command may still change them. */
  advance(session: Session, hash: string): void {
    if (this.of(session)) this.#update(session, { hash });
  }

  #update(session: Session, facts: Partial<Baseline>): void {
    this.#table.put(session.id, { ...this.of(session), ...facts, cwd: session.cwd }, session.id);
  }

  #sharing(session: Session): Session[] {
    const parent = session.parentId ? this.#store.get(session.parentId) : undefined;
    return parent?.cwd === session.cwd ? [session, ...this.#sharing(parent)] : [session];
  }
}
