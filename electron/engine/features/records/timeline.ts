import type { Lane, Span } from '#shared/api/records.ts';
import type { EventOf } from '#shared/events.ts';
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
      return { kind: status.held ? 'queued' : status.phase, label: status.activity };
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

interface OpenLane {
  /** How many of the session's events have been read. */
  upTo: number;
  steps: Span[];
  /** Background commands, by the id of the call that started each. */
  commands: Map<string, Span>;
}

function addStatus(log: Store['log'], { steps }: OpenLane, event: EventOf<'status'>): void {
  const { sessionId, status, at, index, lastAlive } = event;
  // Older versions stored no `lastAlive`, which leaves the event before as the last sign of life.
  const to = status.kind === 'interrupted' ? (lastAlive ?? log.range(sessionId, index - 1, index)[0]?.at) : at;
  const open = steps.at(-1);
  if (open && open.to === undefined) steps[steps.length - 1] = { ...open, to };
  const span = spanFor(status);
  if (span) steps.push({ ...span, from: at, index });
}

function addCommands({ commands }: OpenLane, { fact, at, index }: EventOf<'set'>): void {
  if (fact.key !== 'commands') return;
  const running = fact.value ?? [];
  for (const [id, span] of commands) {
    if (span.to === undefined && !running.some((command) => command.id === id)) commands.set(id, { ...span, to: at });
  }
  for (const { id, command } of running) {
    if (!commands.has(id)) commands.set(id, { kind: 'background', label: command, from: at, index });
  }
}

/** Builds lanes from stored events. A live timeline asks again and again, so only what is new is read. */
export class Timelines {
  readonly #store: Store;
  #treeId = '';
  readonly #lanes = new Map<string, OpenLane>();

  constructor(store: Store) {
    this.#store = store;
  }

  of(treeId: string): Lane[] {
    if (treeId !== this.#treeId) this.#lanes.clear();
    this.#treeId = treeId;
    return this.#store.subtree(treeId).map((session) => {
      const { steps, commands } = this.#catchUp(session);
      return { sessionId: session.id, spans: [...steps, ...commands.values()] };
    });
  }

  #catchUp({ id, eventCount }: Session): OpenLane {
    const { log } = this.#store;
    const lane: OpenLane = this.#lanes.get(id) ?? { upTo: 0, steps: [], commands: new Map() };
    this.#lanes.set(id, lane);
    if (lane.upTo >= eventCount) return lane;
    const events = log.ofTypes(id, ['status', 'set'], lane.upTo);
    for (const event of events) {
      if (event.type === 'status') addStatus(log, lane, event);
      else addCommands(lane, event);
    }
    lane.upTo = Math.max(eventCount, (events.at(-1)?.index ?? 0) + 1);
    return lane;
  }
}
