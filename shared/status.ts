export interface Pause {
  reason: 'person' | 'budget' | 'rate-limit';
  cause: string;
  /** When the tree resumes by itself. */
  until?: number;
}

/** Only the daily budget pauses a tree until a time. */
export function budgetCause({ cause, until }: Pause): string {
  return until ? `${cause} Work goes on at midnight.` : cause;
}

export type Status =
  /** Has not been asked for anything yet. */
  | { kind: 'idle' }
  | { kind: 'queued' }
  /** A `held` request or command has not started yet: it waits for the budget, a rate limit or the machine. */
  | { kind: 'working'; phase: 'model' | 'tool'; activity: string; held?: true }
  | { kind: 'waiting'; on: 'children' | 'commands' | 'landing' }
  | { kind: 'needs-you' }
  | { kind: 'retrying'; at: number; attempt: number; cause: string }
  | ({ kind: 'paused' } & Pause)
  | { kind: 'done' }
  | { kind: 'failed'; cause: string }
  | { kind: 'stopped'; cause: string }
  /** `midRun` is false for a session that had answered and was only waiting. */
  | { kind: 'interrupted'; midRun: boolean };

export const THINKING = { kind: 'working', phase: 'model', activity: 'Thinking' } as const satisfies Status;

export type StatusKind = Status['kind'];

const ACTIVE: Record<StatusKind, boolean> = {
  idle: false,
  queued: true,
  working: true,
  waiting: true,
  'needs-you': true,
  retrying: true,
  paused: true,
  done: false,
  failed: false,
  stopped: false,
  interrupted: false,
};

/** Whether some process still has work to do for the session. */
export function isActive(status: Status): boolean {
  return ACTIVE[status.kind];
}

/** Whether the agent itself is at work. One that has answered and only waits, as for its dev server, is not. */
export function isAtWork(status: Status): boolean {
  return isActive(status) && status.kind !== 'waiting';
}

/** Halted sessions sleep through automatic messages: only a person or their parent starts them again. */
export function isHalted({ kind }: Status): boolean {
  return kind === 'failed' || kind === 'stopped' || kind === 'interrupted';
}
