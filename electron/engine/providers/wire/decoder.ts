import type { Json, StoredBlock } from '#shared/calls.ts';
import { MAX_ARGUMENT_CHARS } from '../limits.ts';
import { countOf, type JsonObject, objectOf } from './loose.ts';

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
const TOO_LARGE = `The arguments are longer than ${MAX_ARGUMENT_CHARS.toLocaleString('en')} characters, so the call did not run. Split the work into smaller calls.`;
const KEPT_OF_BROKEN = 2000;

/** Marks a call that must not run. `args` are its usable arguments, if it has any. */
export function settleCall(call: WireCall, args: string | undefined, cut: boolean): WireCall {
  const broken = (why: string): WireCall => ({ ...call, args: call.args.slice(0, KEPT_OF_BROKEN), broken: why });
  if (!call.name) return { ...broken(NAMELESS), name: 'unnamed' };
  if (args === undefined) return broken(cut ? CUT_OFF : NOT_JSON);
  return args.length > MAX_ARGUMENT_CHARS ? broken(TOO_LARGE) : { ...call, args };
}
