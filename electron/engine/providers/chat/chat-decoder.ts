import type { Json } from '#shared/calls.ts';
import { type Block, flatten } from '../blocks.ts';
import {
  type Counts,
  countsOf,
  type Decoded,
  type Decoder,
  type OutputListener,
  type WireCall,
} from '../wire/decoder.ts';
import { isObject, type JsonObject, listOf, objectOf, stringOf } from '../wire/loose.ts';
import { CallAssembly } from './call-assembly.ts';
import { splitUnopened, ThinkTags } from './think-tags.ts';

const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text'];
const CUT_REASONS = ['length', 'max_tokens', 'model_length', 'content_filter'];

function partsText(content: Json | undefined): string {
  if (typeof content === 'string') return content;
  return listOf(content)
    .map((part) => (typeof part === 'string' ? part : stringOf(objectOf(part).text)))
    .join('');
}

/** Gateways fill in the field that is not in use with an empty value. */
function fragmentsIn({ tool_calls: calls, function_call: legacy }: JsonObject): Json[] {
  if (isObject(calls)) return [calls];
  if (listOf(calls).length > 0) return listOf(calls);
  return isObject(legacy) && (legacy.name || legacy.arguments) ? [{ function: legacy }] : [];
}

/** Reads Chat Completions chunks, and whole completions. */
export class ChatDecoder implements Decoder {
  state: Decoder['state'] = 'open';
  counts: Counts | undefined;
  readonly #hear: OutputListener;
  readonly #calls = new CallAssembly();
  readonly #tags = new ThinkTags();
  readonly #details: JsonObject[] = [];
  readonly #signed: JsonObject[] = [];
  #text = '';
  #reasoning = '';
  /** The field that the reasoning came in, or the tag that opened it. */
  #field: string | undefined;
  #reason = '';
  #outputs = 0;

  constructor(hear: OutputListener) {
    this.#hear = hear;
  }

  take(frame: JsonObject): Json | undefined {
    const choice = objectOf(listOf(frame.choices)[0]);
    const before = this.#outputs;
    this.counts = countsOf(frame.usage ?? choice.usage ?? objectOf(frame.x_groq).usage) ?? this.counts;
    const error = frame.error || choice.error || (frame.object === 'error' ? frame : undefined);
    if (error) return error;

    const reason = stringOf(choice.finish_reason).toLowerCase();
    this.#read(objectOf(choice.delta), false);
    const { message } = choice;
    const closing = isObject(message) && (reason !== '' || !isObject(choice.delta));
    const whole = closing && this.#outputs === 0;
    if (whole) this.#read(message, true);
    // After deltas, a whole message only says them again, except where it alone has the calls.
    else if (closing && this.#calls.size === 0) this.#readCalls(message, true);
    const spoke = this.#outputs > before;
    if (spoke) this.state = this.#reason ? 'ending' : 'open';

    if (reason === 'error') return 'The reply ended with an error.';
    if (reason === 'content_filter' && this.#outputs === 0) {
      return { code: 400, message: "The provider's content filter blocked the reply." };
    }
    if (reason && !CUT_REASONS.includes(this.#reason)) this.#reason = reason;
    // Usage that rides along with output is a running count, and no sign of the end.
    if (reason || whole) this.state = 'ended';
    else if (isObject(frame.usage) && !spoke && this.#outputs > 0) this.state = this.#reason ? 'ended' : 'ending';
    return undefined;
  }

  #read(delta: JsonObject, whole: boolean): void {
    const field = REASONING_FIELDS.find((name) => stringOf(delta[name]));
    if (field) {
      this.#field ??= field;
      this.#add('', stringOf(delta[field]));
    }
    for (const detail of listOf(delta.reasoning_details)) this.#addDetail(objectOf(detail), !field);
    for (const piece of listOf(delta.thinking_blocks)) this.#addSigned(objectOf(piece), !field);
    for (const part of Array.isArray(delta.content) ? delta.content : [delta.content ?? '']) {
      const { type, thinking, text } = objectOf(part);
      if (type === 'thinking' || type === 'reasoning') this.#add('', partsText(thinking ?? text));
      else this.#addContent(typeof part === 'string' ? part : stringOf(text));
    }
    this.#add(stringOf(delta.refusal), '');
    this.#readCalls(delta, whole);
  }

  #readCalls(delta: JsonObject, whole: boolean): void {
    for (const [index, fragment] of fragmentsIn(delta).entries()) {
      const begun = this.#calls.size;
      const argumentChars = this.#calls.add(whole ? { ...objectOf(fragment), index } : objectOf(fragment));
      this.#outputs++;
      if (this.#calls.size > begun) this.#hear({ receiving: this.#calls.size, argumentChars });
      else if (argumentChars > 0) this.#hear({ argumentChars });
    }
  }

  #addContent(content: string): void {
    if (!content) return;
    this.#outputs++;
    const { text, reasoning } = this.#tags.push(content);
    if (reasoning) this.#field ??= this.#tags.opening;
    this.#add(text, reasoning);
  }

  /** Streamed details are pieces of one entry, and a signature is valid only for the whole. */
  #addDetail(detail: JsonObject, show: boolean): void {
    const key = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    const words = stringOf(detail[key]);
    const last = this.#details.at(-1);
    if (last && !detail.data && !last.signature && last.type === detail.type && last.index === detail.index) {
      const filled = Object.entries(detail).filter(([, value]) => value);
      Object.assign(last, Object.fromEntries(filled), { [key]: stringOf(last[key]) + words });
    } else this.#details.push({ ...detail });
    if (show) this.#add('', words);
  }

  /** LiteLLM streams Claude's thinking in pieces. The piece with the signature ends a block, and may repeat all of it. */
  #addSigned(piece: JsonObject, show: boolean): void {
    const last = this.#signed.at(-1);
    const open = piece.type === 'thinking' && last?.type === 'thinking' && !last.signature ? last : undefined;
    const before = stringOf(open?.thinking);
    const words = piece.signature && piece.thinking === before ? '' : stringOf(piece.thinking);
    if (open) Object.assign(open, piece, { thinking: before + words });
    else this.#signed.push({ ...piece });
    if (show) this.#add('', words);
  }

  #add(text: string, reasoning: string): void {
    if (!text && !reasoning) return;
    this.#outputs++;
    this.#text += text;
    this.#reasoning += reasoning;
    this.#hear({ text, reasoning });
  }

  finish(): Decoded {
    const rest = this.#tags.flush();
    const { text, reasoning, opening } = splitUnopened(this.#text + rest.text, this.#reasoning + rest.reasoning);
    const cut = CUT_REASONS.includes(this.#reason);
    const field = this.#field ?? opening;
    const signed = this.#signed.filter(({ signature, data }) => signature || data);
    const replay = {
      ...(field ? { field } : {}),
      ...(this.#details.length > 0 ? { details: this.#details } : {}),
      ...(signed.length > 0 ? { signed } : {}),
    };
    const blocks: Block<WireCall>[] = [
      { type: 'thinking', text: reasoning, replay: Object.keys(replay).length > 0 ? replay : undefined },
      { type: 'text', text },
      ...this.#calls.finish(cut).map((call) => ({ type: 'call', call }) as const),
    ];
    return { ...flatten(blocks), ...(cut ? { cut: 'length' } : {}) };
  }
}
