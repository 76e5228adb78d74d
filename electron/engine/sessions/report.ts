import type { Report } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import type { Core } from '../core.ts';
import type { Ending } from './run.ts';

const MAX_FILES_NAMED = 30;

/** What a broken-off session had last said and had changed, since its last answer. */
function partialWork({ store }: Core, sessionId: string): { words: string; files: string[] } {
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

export function reportOf(
  core: Core,
  session: Session,
  ending: Exclude<Ending, { kind: 'interrupted' }>,
  running: string[],
): Report {
  const notes = core.features.flatMap((feature) => feature.reportNotes?.(session) ?? []);
  const head = { sessionId: session.id, agent: session.agent, title: session.title, running };
  if (ending.kind === 'done')
    return { ...head, state: running.length > 0 ? 'interim' : 'final', body: ending.text, notes };

  const { words, files } = partialWork(core, session.id);
  const more = files.length > MAX_FILES_NAMED ? ` and ${files.length - MAX_FILES_NAMED} more` : '';
  if (files.length > 0) notes.push(`It had changed ${files.slice(0, MAX_FILES_NAMED).join(', ')}${more}.`);
  return { ...head, state: ending.kind, cause: ending.cause, body: ending.text || words, notes };
}
