import { z } from 'zod';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import { newId } from '../../base/ids.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { type Change, changeSchema, oidOf, pin, touchesRepository } from '../../workspace/git/trees.ts';

interface Deps {
  host: Pick<Host, 'log'>;
  publish: Publish;
  store: Store;
}

/** One session's part of a landing. Each part starts from the files as the one before left them. */
export const partSchema = z.object({ sessionId: z.string(), changes: z.array(changeSchema) });

const stepSchema = z.object({
  root: z.string(),
  at: z.number(),
  changes: z.array(changeSchema),
  doubt: z.enum(['overlap', 'command', 'unattributed']).optional(),
  /** The call that made it. The person's reverts and rewinds have none. */
  call: z.object({ sessionId: z.string(), id: z.string() }).optional(),
  parts: z.array(partSchema).optional(),
});

/** What one call, landing or rewind did to the files of one checkout. */
export type Step = z.infer<typeof stepSchema>;

export function stepTable(store: Store): KeyValueTable<Step> {
  return store.table('steps', stepSchema);
}

const checkpointSchema = z.object({ root: z.string(), at: z.number(), tree: z.string() });

/** All files of a checkout, just before a session first changed any in answer to a message. */
type Checkpoint = z.infer<typeof checkpointSchema>;

/** An open Changes panel asks git again at each announcement, so a burst of edits makes only one. */
const ANNOUNCE_MS = 300;

type Listener = (session: Session, step: Step) => void;

/** Who changed which file from what to what. */
export class History {
  readonly #deps: Deps;
  readonly #steps: KeyValueTable<Step>;
  readonly #checkpoints: KeyValueTable<Checkpoint>;
  readonly #listeners: Listener[] = [];
  /** The sessions whose latest versions no ref holds yet. */
  readonly #loose = new Map<string, Checkout>();
  #clock = 0;
  #readers = 0;
  #announcing: NodeJS.Timeout | undefined;

  constructor(deps: Deps) {
    this.#deps = deps;
    this.#steps = stepTable(deps.store);
    this.#checkpoints = deps.store.table('checkpoints', checkpointSchema);
  }

  /** The time, but never the same twice, so that it orders steps. */
  now(): number {
    this.#clock = Math.max(Date.now(), this.#clock + 0.001);
    return this.#clock;
  }

  onChange(listener: Listener): void {
    this.#listeners.push(listener);
  }

  /** No changes means that files changed, but that there is no telling how. */
  record(
    session: Session,
    checkout: Checkout,
    changes: Change[],
    origin?: Pick<Step, 'doubt' | 'call' | 'parts'>,
  ): void {
    const files = changes.filter((change) => !touchesRepository(change));
    const step = { root: checkout.root, at: this.now(), changes: files, ...origin };
    this.#steps.put(newId('step'), step, session.id);
    this.#loose.set(session.id, checkout);
    for (const listener of this.#listeners) listener(session, step);
    this.announce();
  }

  /** Tells the window that files may have changed. */
  announce(): void {
    this.#announcing ??= setTimeout(() => {
      if (this.#readers > 0) return;
      this.#announcing = undefined;
      this.#deps.publish({ type: 'stale', topic: 'changes' });
    }, ANNOUNCE_MS).unref();
  }

  /** Holds announcements back. Each makes the window drop the answer that it awaits, so a slow one would never show. */
  async undisturbed<Value>(read: () => Promise<Value>): Promise<Value> {
    this.#readers++;
    try {
      return await read();
    } finally {
      this.#readers--;
      this.#announcing?.refresh();
    }
  }

  hasCheckpoint(messageId: string): boolean {
    return this.#checkpoints.get(messageId) !== undefined;
  }

  checkpoint(session: Session, checkout: Checkout, messageId: string, tree: string): void {
    this.#checkpoints.put(messageId, { root: checkout.root, at: this.now(), tree }, session.id);
    this.#loose.set(session.id, checkout);
  }

  /** The steps in this checkout of the session and its descendants, oldest first. Without a session, everyone's. */
  steps(session: Session | undefined, checkout: Checkout, since = 0): Step[] {
    return this.#gather(this.#steps, session, checkout, since);
  }

  firstCheckpoint(session: Session, checkout: Checkout, since: number): Checkpoint | undefined {
    return this.#gather(this.#checkpoints, session, checkout, since)[0];
  }

  /** Git spares unreferenced objects for two weeks, so it is enough to pin them when a run ends. */
  async keep(sessionId: string): Promise<void> {
    const checkout = this.#loose.get(sessionId);
    this.#loose.delete(sessionId);
    if (!checkout?.repository) return;
    const versions = this.#steps
      .list(sessionId)
      .flatMap((step) => [step, ...(step.parts ?? [])])
      .flatMap(({ changes }) => changes.flatMap(({ before, after }) => [before, after]));
    await pin(checkout, `${sessionId}/undo`, {
      trees: this.#checkpoints.list(sessionId).map(({ tree }) => tree),
      blobs: versions.flatMap((entry) => (entry ? [oidOf(entry)] : [])),
    }).catch((error: unknown) => {
      rethrowBug(error);
      this.#deps.host.log('warn', `Could not pin the undo history: ${messageOf(error)}`);
    });
  }

  #gather<Row extends Step | Checkpoint>(
    table: KeyValueTable<Row>,
    session: Session | undefined,
    { root }: Checkout,
    since: number,
  ): Row[] {
    const rows = session ? this.#deps.store.subtree(session.id).flatMap(({ id }) => table.list(id)) : table.list();
    return rows.filter((row) => row.root === root && row.at >= since).sort((a, b) => a.at - b.at);
  }
}
