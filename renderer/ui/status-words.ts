import type { Session } from '#shared/session.ts';
import type { Status, StatusKind } from '#shared/status.ts';

/** A state as the window shows it, which is the worst that is true. */
export type ShownState = StatusKind | 'done-failing';

export function shownState({ status, checks, task }: Pick<Session, 'status' | 'checks' | 'task'>): ShownState {
  if (status.kind === 'done' && task?.state === 'stuck' && checks?.state !== 'failed') return 'failed';
  return status.kind === 'done' && checks?.state === 'failed' ? 'done-failing' : status.kind;
}

export const STATUS_WORDS: Record<ShownState, string> = {
  idle: 'Idle',
  queued: 'Queued',
  working: 'Working',
  waiting: 'Waiting',
  'needs-you': 'Needs you',
  retrying: 'Retrying',
  paused: 'Paused',
  done: 'Done',
  'done-failing': 'Done with failing checks',
  failed: 'Failed',
  stopped: 'Stopped',
  interrupted: 'Interrupted',
};

/** What the session is doing, or why it is not. Empty where the state's word says it all. */
export function statusDetail(status: Status): string {
  switch (status.kind) {
    case 'working':
      return status.activity;
    case 'queued':
      return 'Waiting for a free slot';
    case 'waiting':
      return status.on === 'landing' ? 'Landing' : `Waiting for ${status.on}`;
    case 'retrying':
    case 'paused':
    case 'failed':
    case 'stopped':
      return status.cause;
    case 'idle':
    case 'needs-you':
    case 'done':
    case 'interrupted':
      return '';
  }
}
