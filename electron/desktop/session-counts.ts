import { type Need, needsOf, needySessions } from '#shared/needs.ts';
import type { Session } from '#shared/session.ts';
import { isActive, type Status } from '#shared/status.ts';

/** Whether the session gets on without the person, so that sleep would hold it up. */
function progresses(status: Status): boolean {
  if (status.kind === 'waiting') return status.on === 'commands';
  if (status.kind === 'paused') return status.until !== undefined;
  return status.kind === 'working' || status.kind === 'retrying';
}

/** What the system outside the window is told of the sessions. Those that another process runs do not count. */
export class SessionCounts {
  readonly sessions = new Map<string, Session>();
  readonly active = new Set<string>();
  readonly progressing = new Set<string>();

  needs(): Need[] {
    return needsOf(needySessions(this.sessions));
  }

  update(sessions: Session[], removed: string[]): void {
    for (const session of sessions) {
      const { id, status, elsewhere } = session;
      this.sessions.set(id, session);
      this.active[!elsewhere && isActive(status) ? 'add' : 'delete'](id);
      this.progressing[!elsewhere && progresses(status) ? 'add' : 'delete'](id);
    }
    for (const id of removed) for (const list of [this.sessions, this.active, this.progressing]) list.delete(id);
  }
}
