import type { SearchHit } from '#shared/api/records.ts';
import type { SessionEvent } from '#shared/events.ts';

const BEFORE_CHARS = 50;
const SNIPPET_CHARS = 200;

export function searchableText(event: SessionEvent): string {
  if (event.type === 'message') return event.message.from === 'child' ? event.message.report.body : event.message.text;
  if (event.type === 'reply') return event.reply.text;
  if (event.type === 'call') return event.label;
  return event.type === 'result' ? event.result.output : '';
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
  const phrase = anyOf([words.join(' ')]);
  return { sessionId, index, at, source, snippet: snippetOf(text, phrase.test(text) ? phrase : anyOf(words)) };
}
