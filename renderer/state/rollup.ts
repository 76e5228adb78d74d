import type { Session } from '#shared/session.ts';
import { isActive, type StatusKind } from '#shared/status.ts';
import { totalUsage, type Usage } from '#shared/usage.ts';

/** The states that show through a collapsed parent, the most urgent first. */
const URGENCY: StatusKind[] = ['needs-you', 'failed', 'interrupted', 'paused', 'retrying', 'working', 'queued'];

/** A subtree in figures. It is flat, so that a shallow comparison tells whether it changed. */
export interface Rollup extends Usage {
  descendants: number;
  done: number;
  /** How many descendants are active. */
  running: number;
  /** The most urgent state among the descendants. */
  urgent?: StatusKind;
}

export function mostUrgent(sessions: Session[]): StatusKind | undefined {
  const kinds = new Set(sessions.filter(({ dismissed }) => !dismissed).map(({ status }) => status.kind));
  return URGENCY.find((kind) => kinds.has(kind));
}

/** Takes a session followed by its descendants. */
export function rollUp(subtree: Session[]): Rollup {
  const descendants = subtree.slice(1);
  return {
    ...totalUsage(subtree),
    descendants: descendants.length,
    done: descendants.filter(({ status, task }) => status.kind === 'done' && task?.state !== 'stuck').length,
    running: descendants.filter(({ status }) => isActive(status)).length,
    urgent: mostUrgent(descendants),
  };
}
