import type { Lane, Span } from '#shared/api/records.ts';
import type { Session } from '#shared/session.ts';
import type { Status } from '#shared/status.ts';
import type { Store } from '../../store/store.ts';

function spanFor(status: Status): Pick<Span, 'kind' | 'label'> | undefined {
  switch (status.kind) {
    case 'queued':
      return { kind: 'queued', label: 'Queued' };
    case 'retrying':
      return { kind: 'queued', label: `Waiting to retry: ${status.cause}` };
    case 'working':
      return { kind: status.phase, label: status.activity };
    case 'needs-you':
      return { kind: 'you', label: 'Waiting for you' };
    case 'paused':
      return { kind: status.reason === 'rate-limit' ? 'queued' : 'you', label: status.cause };
    case 'idle':
    case 'waiting':
    case 'done':
    case 'failed':
    case 'stopped':
    case 'interrupted':
      return undefined;
  }
}

/** Builds lanes from status events. A live timeline asks again and again, so only what is new is read. */
export class Timelines {
  readonly #store: Store;
  #treeId = '';
  readonly #read = new Map<string, { upTo: number; spans: Span[] }>();

  constructor(store: Store) {
    this.#store = store;
  }

  of(treeId: string): Lane[] {
    if (treeId !== this.#treeId) this.#read.clear();
    this.#treeId = treeId;
    return this.#store
      .subtree(treeId)
      .map((session) => ({ sessionId: session.id, spans: [...this.#spansOf(session)] }));
  }

  #spansOf({ id, eventCount }: Session): Span[] {
    const { log } = this.#store;
    const { upTo, spans } = this.#read.get(id) ?? { upTo: 0, spans: [] };
    if (upTo >= eventCount) return spans;
    let read = eventCount;
    for (const { status, at, index } of log.ofTypes(id, ['status'], upTo)) {
      // A crash is noticed later than it happened, and the time between was not work.
      const to = status.kind === 'interrupted' ? log.range(id, index - 1, index)[0]?.at : at;
      const open = spans.at(-1);
      if (open && open.to === undefined) spans[spans.length - 1] = { ...open, to };
      const span = spanFor(status);
      if (span) spans.push({ ...span, from: at, index });
      read = Math.max(read, index + 1);
    }
    this.#read.set(id, { upTo: read, spans });
    return spans;
  }
}
