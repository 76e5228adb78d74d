import type { PersonRequest } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import { isActive, type Status } from '#shared/status.ts';

export interface Need {
  id: string;
  sessionId: string;
  title: string;
  text: string;
}

function textOf(request: PersonRequest): string {
  switch (request.kind) {
    case 'approval':
      return `Wants to ${request.verb} ${request.subject}`;
    case 'question':
      return request.question;
    case 'plan':
      return `Has a plan: ${request.plan.summary}`;
  }
}

function needsOf({ id: sessionId, title, requests, status, statusSince, dismissed, archived, pause }: Session): Need[] {
  const needs = requests.map((request) => ({ id: request.id, text: textOf(request) }));
  if (status.kind === 'failed' && !dismissed && !archived) {
    needs.push({ id: `${sessionId} ${statusSince}`, text: `Failed: ${status.cause}` });
  }
  if (pause?.reason === 'budget') needs.push({ id: `${sessionId} budget`, text: pause.cause });
  return needs.map((need) => ({ ...need, sessionId, title }));
}

/** Whether the session gets on without the person, so that sleep would hold it up. */
function progresses(status: Status): boolean {
  if (status.kind === 'waiting') return status.on === 'commands';
  if (status.kind === 'paused') return status.until !== undefined;
  return status.kind === 'working' || status.kind === 'retrying';
}

/** What the system outside the window is told of the sessions that this process runs. */
export class Tally {
  readonly active = new Set<string>();
  readonly progressing = new Set<string>();
  readonly #needs = new Map<string, Need[]>();

  needs(): Need[] {
    return [...this.#needs.values()].flat();
  }

  /** Returns the needs that are new. */
  update(sessions: Session[], removed: string[]): Need[] {
    const fresh: Need[] = [];
    for (const session of sessions) {
      const known = this.#needs.get(session.id) ?? [];
      this.#forget(session.id);
      if (session.elsewhere) continue;
      if (isActive(session.status)) this.active.add(session.id);
      if (progresses(session.status)) this.progressing.add(session.id);
      const needs = needsOf(session);
      if (needs.length > 0) this.#needs.set(session.id, needs);
      fresh.push(...needs.filter((need) => !known.some(({ id }) => id === need.id)));
    }
    for (const id of removed) this.#forget(id);
    return fresh;
  }

  #forget(id: string): void {
    this.active.delete(id);
    this.progressing.delete(id);
    this.#needs.delete(id);
  }
}
