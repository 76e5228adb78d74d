import type { SearchHit } from '#shared/api/records.ts';
import type { SessionEvent } from '#shared/events.ts';
import type { Session } from '#shared/session.ts';

const BEFORE_CHARS = 50;
const SNIPPET_CHARS = 200;
export const WORD = /[\p{L}\p{N}]+/gu;

export function searchableText(event: SessionEvent): string {
  if (event.type === 'message') return event.message.from === 'child' ? event.message.report.body : event.message.text;
  if (event.type === 'reply') return event.reply.text;
  if (event.type === 'call') return event.label;
  if (event.type !== 'result') return '';
  const { output, detail } = event.result;
  const written =
    detail?.kind === 'diffs' ? detail.diffs.flatMap(({ patch }) => patch.match(/(?<=^\+).+/gm) ?? []) : [];
  return [output, ...written].join('\n');
}

/** Matches any of the texts, taken literally and in any case. */
export function anyOf(texts: string[]): RegExp {
  return new RegExp(`(${texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`, 'i');
}

export function snippetOf(text: string, pattern: RegExp): SearchHit['snippet'] {
  const from = Math.max(0, text.search(pattern) - BEFORE_CHARS);
  const to = from + SNIPPET_CHARS;
  const excerpt = `${from > 0 ? '…' : ''}${text.slice(from, to).replace(/\s+/g, ' ')}${to < text.length ? '…' : ''}`;
  return excerpt
    .split(pattern)
    .map((part, at) => ({ text: part, hit: at % 2 === 1 }))
    .filter((part) => part.text);
}

/** Points at the words where they stand together, or else at the first of them. */
export function hitOf(event: SessionEvent, words: string[]): SearchHit {
  const { sessionId, index, at, type } = event;
  const source = type === 'message' || type === 'reply' ? type : 'result';
  const text = searchableText(event);
  // The index ignores punctuation, so a term may be in the text only as its parts.
  const parts = anyOf(words.flatMap((word) => word.match(WORD) ?? []));
  const pattern = [anyOf([words.join(' ')]), anyOf(words)].find((one) => one.test(text)) ?? parts;
  return { sessionId, index, at, source, snippet: snippetOf(text, pattern) };
}

/** The words and quoted phrases of a query. */
export function termsOf(query: string): string[] {
  const terms = query.replace(/\p{Cc}/gu, ' ').match(/["“][^"“”]*["”]|[^\s"“”]+/gu) ?? [];
  return terms.map((term) => term.replace(/["“”]/g, '').trim()).filter((term) => /[\p{L}\p{N}]/u.test(term));
}

/** The sessions whose title holds every term, newest first. */
export function titleHits(sessions: readonly Session[], terms: string[]): SearchHit[] {
  const patterns = terms.map((term) => anyOf([term]));
  return sessions
    .filter(({ title }) => patterns.every((pattern) => pattern.test(title)))
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .map(({ id, title, updatedAt }) => ({
      sessionId: id,
      index: 0,
      at: updatedAt,
      source: 'title',
      snippet: snippetOf(title, anyOf(terms)),
    }));
}
