import type { Report } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import type { Store } from '../store/store.ts';
import { lastAnswer } from './answer.ts';
import type { Ending } from './run.ts';

const MAX_FILES_NAMED = 30;

/** What a broken-off session had last said and had changed, since its last answer. */
function partialWork(store: Store, sessionId: string): { words: string; files: string[] } {
  const events = store.log.conversation(sessionId);
  const answered = events.findLastIndex(
    (event) => event.type === 'reply' && !event.reply.cut && event.reply.calls.length === 0,
  );
  const files = new Set<string>();
  let words = '';
  for (const event of events.slice(answered + 1)) {
    if (event.type === 'reply') words = event.reply.text || words;
    if (event.type === 'result' && event.result.detail?.kind === 'diffs') {
      for (const { path } of event.result.detail.diffs) files.add(path);
    }
  }
  return { words, files: [...files] };
}

/** A session can go idle twice on one answer, as when the message that woke it was withdrawn. */
function hasReportedItsAnswer(store: Store, sessionId: string): boolean {
  const last = store.log.last(sessionId, ['message', 'reply']);
  if (last?.type !== 'reply' || last.reply.calls.length > 0) return false;
  // The last status is that of this ending.
  const earlier = store.log.ofTypes(sessionId, ['status'], last.index).slice(0, -1);
  return earlier.some(({ status }) => status.kind === 'done' || status.kind === 'waiting');
}

export function reportOf(
  store: Store,
  session: Session,
  ending: Exclude<Ending, { kind: 'interrupted' }>,
  { running, notes }: Pick<Report, 'running' | 'notes'>,
): Report {
  const head = { sessionId: session.id, agent: session.agent, title: session.title, running };
  if (ending.kind === 'done') {
    const state = running.length > 0 ? 'interim' : 'final';
    if (!hasReportedItsAnswer(store, session.id)) return { ...head, state, body: ending.text, notes };
    return { ...head, state, body: '', notes: ['It has nothing new to say since its last report.', ...notes] };
  }

  const { words, files } = partialWork(store, session.id);
  const more = files.length > MAX_FILES_NAMED ? ` and ${files.length - MAX_FILES_NAMED} more` : '';
  if (files.length > 0) notes.push(`It had changed ${files.slice(0, MAX_FILES_NAMED).join(', ')}${more}.`);
  return {
    ...head,
    state: ending.kind,
    cause: ending.cause,
    body: ending.text || lastAnswer(store, session.id) || words,
    notes,
  };
}
