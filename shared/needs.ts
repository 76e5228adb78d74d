import type { PersonRequest } from './requests.ts';
import type { Session } from './session.ts';
import { budgetCause, isAtWork } from './status.ts';

type NeedBody =
  | { kind: 'request'; request: PersonRequest; requestIds: string[] }
  | { kind: 'failure'; cause: string }
  | { kind: 'interruption' }
  | { kind: 'budget'; cause: string }
  | { kind: 'stuck'; cause: string }
  /** A tree's tasks that wait for the person to land them. */
  | { kind: 'review'; cause: string };

/** One thing that waits for the person, in one session or alike in several. */
export type Need = NeedBody & {
  /** Equal for needs that one answer settles. */
  key: string;
  since: number;
  /** The longest waiting first. */
  sessionIds: [string, ...string[]];
};

/** Everything that the person sees of a request must be equal. So must the project, where "always allow" is kept. */
function requestKey(project: string, { id, at, callId, ...shown }: PersonRequest): string {
  return JSON.stringify([project, shown]);
}

/** A task that the person has stopped is no news to them. */
function waitsForPerson({ task, status }: Session): boolean {
  const rests = !isAtWork(status) && status.kind !== 'stopped' && status.kind !== 'interrupted';
  return rests && (task?.state === 'stuck' || task?.state === 'review');
}

function needsOfOne(session: Session): Need[] {
  const { id, treeId, project, status, pause, dismissed, task } = session;
  const one = { since: session.statusSince, sessionIds: [id] satisfies Need['sessionIds'] };
  const needs = session.requests.map(
    (request): Need => ({
      ...one,
      kind: 'request',
      key: requestKey(project, request),
      since: request.at,
      request,
      requestIds: [request.id],
    }),
  );
  if (pause?.reason === 'budget')
    needs.push({ ...one, kind: 'budget', key: `budget ${treeId}`, cause: budgetCause(pause) });
  if (dismissed) return needs;
  if (task && waitsForPerson(session)) {
    const cause = task.why ?? 'Landings are held for your review.';
    const kind = task.state === 'stuck' ? 'stuck' : 'review';
    needs.push({ ...one, kind, key: `${kind} ${treeId} ${cause}`, since: task.at, cause });
  } else if (status.kind === 'failed')
    needs.push({ ...one, kind: 'failure', key: `failure ${treeId} ${status.cause}`, cause: status.cause });
  if (status.kind === 'interrupted') needs.push({ ...one, kind: 'interruption', key: `interruption ${treeId}` });
  return needs;
}

function merge(first: Need, next: Need): Need {
  const [id] = next.sessionIds;
  const sessionIds: Need['sessionIds'] = first.sessionIds.includes(id) ? first.sessionIds : [...first.sessionIds, id];
  if (first.kind !== 'request' || next.kind !== 'request') return { ...first, sessionIds };
  return { ...first, sessionIds, requestIds: [...first.requestIds, ...next.requestIds] };
}

/** The longest waiting first, with identical ones merged. */
export function needsOf(sessions: Session[]): Need[] {
  const merged = new Map<string, Need>();
  for (const need of sessions.flatMap(needsOfOne).sort((a, b) => a.since - b.since)) {
    const first = merged.get(need.key);
    merged.set(need.key, first ? merge(first, need) : need);
  }
  return [...merged.values()];
}

/** The sessions that may have a need which this window can settle. */
export function needySessions(byId: ReadonlyMap<string, Session>): Session[] {
  const putAway = (session: Session | undefined): boolean =>
    session !== undefined && (session.archived === true || putAway(byId.get(session.parentId ?? '')));
  return [...byId.values()].filter((session) => {
    const { status, requests, pause, elsewhere } = session;
    const halted = status.kind === 'failed' || status.kind === 'interrupted' || pause?.reason === 'budget';
    return !elsewhere && (requests.length > 0 || ((halted || waitsForPerson(session)) && !putAway(session)));
  });
}
