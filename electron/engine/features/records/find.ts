import type { SearchHit } from '#shared/api/records.ts';
import { type Entry, type EntryOf, foldEntries } from '#shared/transcript.ts';
import { argumentsOf } from '#shared/transcript-steps.ts';
import type { Store } from '../../store/store.ts';
import { anyOf, snippetOf } from './searchable.ts';

const MAX_FINDS = 1000;

type Shown = Pick<SearchHit, 'index' | 'source'> & { text: string };

/** An edit opens to its diff, and any other call to its arguments and output. */
function textOfCall(entry: EntryOf<'call'>): string {
  const { start, end } = entry;
  const diffs = end?.detail?.kind === 'diffs' ? end.detail.diffs : [];
  if (diffs.length > 0) return [start?.label, ...diffs.flatMap(({ path, patch }) => [path, patch])].join('\n');
  // A delegation is drawn as a link to the child, and reports as cards of their own.
  if (end?.detail?.kind === 'child' || end?.detail?.kind === 'reports') return start?.label ?? '';
  const given = argumentsOf(entry)?.map(([, value]) => (typeof value === 'string' ? value : JSON.stringify(value)));
  return [start?.label, ...(given ?? [entry.call.args]), end?.output].join('\n');
}

function shownBy(entry: Entry): Shown | undefined {
  const { index } = entry;
  if (entry.kind === 'prompt' || entry.kind === 'automatic') return { index, source: 'message', text: entry.text };
  if (entry.kind === 'report') return { index, source: 'message', text: entry.report.body };
  if (entry.kind === 'answer' || entry.kind === 'thought') return { index, source: 'reply', text: entry.text };
  if (entry.kind !== 'call') return undefined;
  return { index: (entry.end ?? entry.start ?? entry).index, source: 'result', text: textOfCall(entry) };
}

/** Within one session the text is matched as it stands, in the middle of words too, as "find" does everywhere. */
export function findIn(store: Store, sessionId: string, query: string): SearchHit[] {
  if (!query.trim()) return [];
  const pattern = anyOf([query]);
  // A hit can only name an event, so the entries of one event, such as a thought and its answer, are one hit.
  const hits = new Map<number, SearchHit>();
  for (const entry of foldEntries([], store.events(sessionId, 'message', 'reply', 'call', 'result'))) {
    const shown = shownBy(entry);
    if (!shown || !pattern.test(shown.text)) continue;
    const { index, source, text } = shown;
    hits.set(index, { sessionId, index, at: entry.at, source, snippet: snippetOf(text, pattern) });
  }
  return [...hits.values()].slice(-MAX_FINDS);
}
