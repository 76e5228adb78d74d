import { isDeepStrictEqual } from 'node:util';
import { isObject, parseJson } from './loose.ts';

/** The text if it holds a JSON object, unwrapped if it was encoded twice. */
export function asArguments(text: string): string | undefined {
  if (text.trim() === '') return '{}';
  const value = parseJson(text);
  if (value === null) return '{}';
  if (typeof value === 'string') return asArguments(value);
  return isObject(value) ? text : undefined;
}

function isPlaceholder(piece: string): boolean {
  return /^\s*(\{\s*\})?\s*$/.test(piece);
}

/** Whether the last piece only says again, in full, what the others said. */
function lastRepeats(pieces: readonly string[], last: string): boolean {
  const earlier = pieces.slice(0, -1);
  if (earlier.every((piece) => last.startsWith(piece))) return true;
  const joined = earlier.join('');
  return last.startsWith(joined) || isDeepStrictEqual(parseJson(joined), parseJson(last));
}

/**
 * Makes one JSON object of a call's fragments, or nothing: it never repairs. The plain join comes first, since
 * fragments that look repeated are often just repetitive.
 */
export function joinArguments(pieces: readonly string[]): string | undefined {
  const plain = asArguments(pieces.join(''));
  if (plain !== undefined) return plain;
  const first = pieces.findIndex((piece) => !isPlaceholder(piece));
  if (first < 0) return '{}';
  if (first > 0) return joinArguments(pieces.slice(first));
  const glued = /^(\s*\{\s*\})+(?=\s*\{)/.exec(pieces[0] ?? '')?.[0];
  if (glued) return joinArguments(pieces.with(0, pieces[0]?.slice(glued.length) ?? ''));
  const last = pieces.at(-1) ?? '';
  if (pieces.length < 2) return undefined;
  const whole = isPlaceholder(last) ? undefined : asArguments(last);
  if (whole !== undefined) return lastRepeats(pieces, last) ? whole : undefined;
  return isPlaceholder(last) ? asArguments(pieces.slice(0, -1).join('')) : undefined;
}
