import { openSession, type Session } from '#shared/session.ts';

let made = 0;

/** A session's summary, started later than every one made before it. */
export function summary(id: string, fields: Partial<Session> = {}): Session {
  made += 1;
  const seed = { title: id, project: '/shop', cwd: '/shop', agent: 'general', depth: 0 };
  return {
    ...openSession({ type: 'created', seed, treeId: 'root', sessionId: id, seq: made, index: 0, at: made }),
    ...fields,
  };
}
