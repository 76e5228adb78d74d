import { isDeepStrictEqual } from 'node:util';
import type { Json, StoredBlock } from '#shared/calls.ts';
import { MAX_ARGUMENT_CHARS } from '../limits.ts';
import { countOf, isObject, type JsonObject, objectOf, parseJson } from './loose.ts';

/** A call as the provider sent it, before it has an id of ours. */
export interface WireCall {
  providerId: string;
  name: string;
  args: string;
  freeform?: boolean;
  broken?: string;
  replay?: Json;
}

export interface Counts {
  input: number;
  cached: number;
  /** Prompt tokens that were written to the cache, which some providers charge extra for. */
  written?: number;
  output: number;
  /** What the provider says that it billed. */
  usd?: number;
}

export interface Decoded {
  text: string;
  reasoning: string;
  calls: WireCall[];
  blocks: StoredBlock[];
  cut?: 'length';
  /** What a decision model gives in place of a reply. */
  answers?: Json;
}

/** Hears each piece of model output. `receiving` is the number of calls begun so far. */
export type OutputListener = (more: {
  text?: string;
  reasoning?: string;
  receiving?: number;
  argumentChars?: number;
}) => void;

/** Folds the frames of one response into a reply. */
export interface Decoder {
  /** Returns the error that the frame carries, if any. */
  take(frame: JsonObject): Json | undefined;
  /**
   * `open`: a stream that ends here is cut off. `ending`: it may end here, though more may come. `ended`: the server
   * has said that the reply is whole, and sent no output since. `closed`: nothing can follow.
   */
  readonly state: 'open' | 'ending' | 'ended' | 'closed';
  readonly counts: Counts | undefined;
  finish(): Decoded;
}

/** Reads the usage object of any of the APIs. One that counts no input is a placeholder. */
export function countsOf(usage: Json | undefined): Counts | undefined {
  const fields = objectOf(usage);
  const input = countOf(fields.prompt_tokens ?? fields.input_tokens);
  if (!input) return undefined;
  const details = objectOf(fields.prompt_tokens_details ?? fields.input_tokens_details);
  const cached = countOf(details.cached_tokens ?? fields.prompt_cache_hit_tokens ?? fields.cached_tokens) ?? 0;
  const written =
    countOf(details.cache_write_tokens ?? details.cache_creation_tokens ?? fields.cache_creation_input_tokens) ?? 0;
  const output = countOf(fields.completion_tokens ?? fields.output_tokens) ?? 0;
  const billed = countOf(fields.cost) ?? countOf(objectOf(fields.cost).total_cost);
  // With the person's own key behind it, OpenRouter's `cost` is only its fee.
  const upstream = fields.is_byok ? countOf(objectOf(fields.cost_details).upstream_inference_cost) : undefined;
  // Some servers count reasoning in the total alone.
  return {
    input,
    cached: Math.min(cached, input),
    written: Math.max(0, Math.min(written, input - cached)),
    output: Math.max(output, (countOf(fields.total_tokens) ?? 0) - input),
    ...(billed === undefined ? {} : { usd: billed + (upstream ?? 0) }),
  };
}

const CUT_OFF =
  'The reply reached its length limit before the arguments were complete, so the call did not run. Make it again, in smaller parts.';
const NOT_JSON = 'The arguments were cut off or are not one JSON object, so the call did not run. Make it again.';
const NAMELESS = 'The call names no tool, so it did not run.';
const tooLarge = (): string =>
  `The arguments are longer than ${MAX_ARGUMENT_CHARS.toLocaleString('en')} characters, so the call did not run. Split the work into smaller calls.`;
const KEPT_OF_BROKEN = 2000;

/** Marks a call that must not run. `args` are its usable arguments, if it has any. */
export function settleCall(call: WireCall, args: string | undefined, cut: boolean): WireCall {
  const broken = (why: string): WireCall => ({ ...call, args: call.args.slice(0, KEPT_OF_BROKEN), broken: why });
  if (!call.name) return { ...broken(NAMELESS), name: 'unnamed' };
  if (args === undefined) return broken(cut ? CUT_OFF : NOT_JSON);
  return args.length > MAX_ARGUMENT_CHARS ? broken(tooLarge()) : { ...call, args };
}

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
