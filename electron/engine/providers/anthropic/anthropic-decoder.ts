import type { Json } from '#shared/calls.ts';
import { type Block, flatten } from '../blocks.ts';
import {
  asArguments,
  type Counts,
  type Decoded,
  type Decoder,
  joinArguments,
  type OutputListener,
  settleCall,
  type WireCall,
} from '../wire/decoder.ts';
import { Failure } from '../wire/failure.ts';
import { countOf, isObject, type JsonObject, listOf, objectOf, stringOf } from '../wire/loose.ts';

/** One content block: as it opened, and what has come for it since. */
interface Entry {
  index: Json | undefined;
  opening: JsonObject;
  pieces: string[];
  signature: string;
}

/** The kind of block that each kind of delta belongs to, and the field that holds its piece. */
const DELTAS = new Map([
  ['text_delta', { type: 'text', field: 'text' }],
  ['thinking_delta', { type: 'thinking', field: 'thinking' }],
  ['signature_delta', { type: 'thinking', field: 'signature' }],
  ['input_json_delta', { type: 'tool_use', field: 'partial_json' }],
]);
const CUT_REASONS = ['max_tokens', 'model_context_window_exceeded'];

function callOf({ opening, pieces }: Entry, cutHere: boolean): WireCall {
  const stated = isObject(opening.input) ? JSON.stringify(opening.input) : stringOf(opening.input);
  const call = { providerId: stringOf(opening.id), name: stringOf(opening.name), args: pieces.join('') || stated };
  if (!cutHere) return settleCall(call, joinArguments(pieces.length > 0 ? pieces : [stated]), false);
  // At the limit the block closes as usual, and a whole message holds as much of the input as could be parsed.
  return settleCall(call, pieces.length > 0 ? asArguments(call.args) : undefined, true);
}

function blocksIn(entry: Entry, cutHere: boolean): Block<WireCall>[] {
  const { opening, pieces, signature } = entry;
  switch (opening.type) {
    case 'text':
      return [{ type: 'text', text: pieces.join('') }];
    case 'thinking':
      // Other makers' models sign nothing and still want their thinking back, but Claude refuses a block that was cut off.
      return [{ type: 'thinking', text: pieces.join(''), replay: signature || !cutHere ? { signature } : undefined }];
    case 'redacted_thinking':
      return [{ type: 'thinking', text: '', replay: { data: stringOf(opening.data) } }];
    case 'tool_use':
      return [{ type: 'call', call: callOf(entry, cutHere) }];
    default:
      return [];
  }
}

/** Reads Anthropic's Messages events, and whole messages. */
export class AnthropicDecoder implements Decoder {
  state: Decoder['state'] = 'open';
  readonly #hear: OutputListener;
  readonly #entries: Entry[] = [];
  readonly #usage: Record<string, number> = {};
  #calls = 0;
  #cut = false;

  constructor(hear: OutputListener) {
    this.#hear = hear;
  }

  /** `input_tokens` leaves out what was read from the cache or written to it. */
  get counts(): Counts | undefined {
    const { cache_read_input_tokens: cached = 0, cache_creation_input_tokens: written = 0, cost: usd } = this.#usage;
    const input = (this.#usage.input_tokens ?? 0) + cached + written;
    return input > 0 ? { input, cached, written, output: this.#usage.output_tokens ?? 0, usd } : undefined;
  }

  take(frame: JsonObject): Json | undefined {
    switch (frame.type) {
      case 'message_start':
        this.#count(objectOf(frame.message).usage);
        break;
      case 'content_block_start':
        this.#open(frame.index, objectOf(frame.content_block));
        break;
      case 'content_block_delta':
        this.#addDelta(frame.index, objectOf(frame.delta));
        break;
      case 'message_delta':
        this.#count(frame.usage);
        this.#stop(objectOf(frame.delta));
        break;
      case 'message_stop':
        this.state = 'closed';
        break;
      case 'message':
        for (const [index, block] of listOf(frame.content).entries()) this.#open(index, objectOf(block));
        this.#count(frame.usage);
        this.#stop(frame);
        this.state = 'closed';
        break;
    }
    return frame.error ?? undefined;
  }

  /** Counts are totals so far. Gateways send zero or null for those that they have not got at the time. */
  #count(usage: Json | undefined): void {
    for (const [name, value] of Object.entries(objectOf(usage))) {
      const count = countOf(value);
      if (count) this.#usage[name] = count;
    }
  }

  #open(index: Json | undefined, opening: JsonObject): Entry {
    const entry: Entry = { index, opening, pieces: [], signature: stringOf(opening.signature) };
    this.#entries.push(entry);
    this.#hear(opening.type === 'tool_use' ? { receiving: ++this.#calls } : {});
    this.#addPiece(entry, stringOf(opening.text ?? opening.thinking));
    return entry;
  }

  #addDelta(index: Json | undefined, delta: JsonObject): void {
    const kind = DELTAS.get(stringOf(delta.type));
    if (!kind) return;
    const { type, field } = kind;
    const found = this.#entries.findLast((entry) => entry.index === index && entry.opening.type === type);
    // The input of a tool that the server runs itself is no call of ours.
    if (!found && type === 'tool_use' && this.#entries.some((entry) => entry.index === index)) return;
    const entry = found ?? this.#open(index, { type });
    if (field === 'signature') entry.signature += stringOf(delta.signature);
    else this.#addPiece(entry, stringOf(delta[field]));
  }

  #addPiece({ opening: { type }, pieces }: Entry, piece: string): void {
    if (!piece) return;
    pieces.push(piece);
    if (type === 'text') this.#hear({ text: piece });
    else this.#hear(type === 'thinking' ? { reasoning: piece } : { argumentChars: piece.length });
  }

  #stop({ stop_reason: reason, stop_details: details }: JsonObject): void {
    if (reason === 'refusal') {
      const why = stringOf(objectOf(details).explanation || objectOf(details).category);
      const advice = 'Reword the request, rewind to before it, or choose another model.';
      throw new Failure('fatal', `The model refused to answer${why && ` (${why})`}. ${advice}`);
    }
    if (!reason) return;
    this.#cut = CUT_REASONS.includes(stringOf(reason));
    this.state = 'ended';
  }

  finish(): Decoded {
    const last = this.#entries.at(-1);
    const blocks = this.#entries.flatMap((entry) => blocksIn(entry, this.#cut && entry === last));
    return { ...flatten(blocks), ...(this.#cut ? { cut: 'length' } : {}) };
  }
}
