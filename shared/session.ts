import type { BackgroundCommand } from './commands.ts';
import type { SessionEvent } from './events.ts';
import type { ExternalLink } from './external.ts';
import type { LandingFacts } from './landing.ts';
import type { PersonRequest, Plan } from './requests.ts';
import type { ReviewFacts } from './review.ts';
import type { Budget, Effort, PermissionMode, Verbosity } from './settings.ts';
import type { Pause, Status } from './status.ts';
import type { TaskFact } from './tasks.ts';
import { addUsage, type ContextFill, NO_USAGE, type Usage } from './usage.ts';

/** What can be set on a session, and unset again, with a `set` event. */
export interface Facts extends LandingFacts, ReviewFacts {
  title: string;
  archived?: boolean;
  verbosity?: Verbosity;
  /** `ID` or `PROVIDER/ID`; without one, the settings decide. */
  model?: string;
  /** The provider that its history goes to. If that is removed, the person must choose a model. */
  provider?: string;
  /** Without one, the provider's `reasoningEffort` decides. */
  effort?: Effort;
  mode?: PermissionMode;
  /** On a root: replaces the settings' caps for this tree. */
  budget?: Budget;
  /** On a root: its budget is a share of another machine's, which gives it more for as long as there is any. */
  onShare?: boolean;
  /** On a root: the whole tree holds before its next request or call. */
  pause?: Pause;
  /** On a root: how many children the tree has started since the person last wrote to it. */
  spawned?: number;
  /** The person asked it to wrap up, so it makes no call until it is given a new task. */
  wrappingUp?: boolean;
  /** The person has seen this failure or interruption. Cleared by the next status. */
  dismissed?: boolean;
  /** The folder that relative paths and commands start from: the project's, or a worktree. */
  cwd: string;
  task?: TaskFact;
  commands?: BackgroundCommand[];
  external?: ExternalLink;
  /** The session or one of its descendants has published an artifact. */
  artifacts?: boolean;
}

export type Fact = { [Key in keyof Facts]-?: { key: Key; value: Facts[Key] } }[keyof Facts];

export interface SessionSeed extends Facts {
  parentId?: string;
  /** The folder whose settings, trust and rules apply. */
  project: string;
  agent: string;
  depth: number;
  isolation?: 'worktree';
  /** On an isolated fork: the session whose unlanded work its first worktree starts with. */
  forkOf?: string;
  /** Shared by the roots of one Best of N. */
  contest?: string;
}

/** Everything that the tree shows of a session, kept current with each event. */
export interface Session extends SessionSeed {
  id: string;
  /** The id of the root. */
  treeId: string;
  /** Orders a tree's sessions as they were started. */
  order: number;
  createdAt: number;
  updatedAt: number;
  eventCount: number;
  status: Status;
  statusSince: number;
  /** Time spent on the model and tools before `statusSince`. */
  workedMs: number;
  requests: PersonRequest[];
  /** The person's messages that have not reached the model yet. */
  queued: { id: string; text: string; images?: number }[];
  /** This session's own, without its children's. */
  usage: Usage;
  context?: ContextFill;
  plan?: Plan;
  /** Another process runs this tree, so it can only be read here. Never stored. */
  elsewhere?: boolean;
}

export function openSession(event: Extract<SessionEvent, { type: 'created' }>): Session {
  return {
    ...event.seed,
    id: event.sessionId,
    treeId: event.treeId,
    order: event.seq,
    createdAt: event.at,
    updatedAt: event.at,
    eventCount: 1,
    status: { kind: 'idle' },
    statusSince: event.at,
    workedMs: 0,
    requests: [],
    queued: [],
    usage: NO_USAGE,
  };
}

export function foldSession(session: Session, event: SessionEvent): Session {
  return { ...session, ...changesOf(session, event), updatedAt: event.at, eventCount: event.index + 1 };
}

function changesOf(session: Session, event: SessionEvent): Partial<Session> {
  switch (event.type) {
    case 'set':
      return { [event.fact.key]: event.fact.value };
    case 'status':
      return {
        status: event.status,
        statusSince: event.at,
        workedMs: workedMs(session, event.lastAlive ?? event.at),
        dismissed: undefined,
      };
    case 'queued':
      return { queued: [...session.queued, { id: event.messageId, text: event.text, images: event.images }] };
    case 'withdrawn':
      return { queued: session.queued.filter(({ id }) => id !== event.messageId) };
    case 'message':
      return { queued: session.queued.filter(({ id }) => id !== event.message.id) };
    case 'usage':
      return { usage: addUsage(session.usage, event.usage), context: event.context ?? session.context };
    case 'request':
      return { requests: [...session.requests, event.request] };
    case 'answer':
      return { requests: session.requests.filter(({ id }) => id !== event.requestId) };
    case 'plan':
      return { plan: event.plan };
    case 'created':
    case 'reply':
    case 'call':
    case 'result':
    case 'notice':
    case 'card':
    case 'compacted':
      return {};
  }
}

/** The session's time on the model and tools, up to `now`. */
export function workedMs(session: Session, now: number): number {
  const { status } = session;
  return session.workedMs + (status.kind === 'working' && !status.held ? Math.max(0, now - session.statusSince) : 0);
}
