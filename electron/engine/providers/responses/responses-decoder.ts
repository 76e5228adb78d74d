import type { Json } from '#shared/calls.ts';
import { type Block, flatten } from '../blocks.ts';
import {
  type Counts,
  countsOf,
  type Decoded,
  type Decoder,
  joinArguments,
  type OutputListener,
  settleCall,
  type WireCall,
} from '../wire/decoder.ts';
import { isObject, type JsonObject, listOf, objectOf, stringOf } from '../wire/loose.ts';

/** One output item: the server's latest account of it, and the deltas so far. */
interface Entry {
  index: Json | undefined;
  item: JsonObject;
  pieces: string[];
  done: boolean;
}

/** The kind of item that each kind of delta belongs to. */
const DELTAS = new Map([
  ['response.output_text.delta', 'message'],
  ['response.refusal.delta', 'message'],
  ['response.reasoning_summary_text.delta', 'reasoning'],
  ['response.reasoning_text.delta', 'reasoning'],
  ['response.function_call_arguments.delta', 'function_call'],
  ['response.custom_tool_call_input.delta', 'custom_tool_call'],
]);

function isCall({ type }: JsonObject): boolean {
  return type === 'function_call' || type === 'custom_tool_call';
}

function partsText(parts: Json | undefined, between: string): string {
  return listOf(parts)
    .map((part) => stringOf(objectOf(part).text ?? objectOf(part).refusal))
    .join(between);
}

function callOf({ item, pieces, done }: Entry, cutHere: boolean): WireCall {
  const freeform = item.type === 'custom_tool_call';
  const given = freeform ? item.input : item.arguments;
  const stated = isObject(given) ? JSON.stringify(given) : stringOf(given);
  const parts = done && stated ? [stated] : [stated, ...pieces].filter(Boolean);
  const call = { providerId: stringOf(item.call_id), name: stringOf(item.name), args: parts.join('') };
  const unfinished = item.status === 'incomplete' || (cutHere && item.status !== 'completed');
  // Raw text shows no sign of having been cut off, so only the server's word makes it whole.
  if (freeform) return settleCall({ ...call, freeform }, done && !unfinished ? call.args : undefined, cutHere);
  return settleCall(call, unfinished ? undefined : joinArguments(parts), cutHere);
}

function blocksIn(entry: Entry, cutHere: boolean): Block<WireCall>[] {
  const { item, pieces } = entry;
  if (isCall(item)) return [{ type: 'call', call: callOf(entry, cutHere) }];
  const content = partsText(item.content, '') || pieces.join('');
  if (item.type === 'message' && content) {
    return [{ type: 'text', text: content, replay: item.phase && { phase: item.phase } }];
  }
  if (item.type !== 'reasoning') return [];
  const { status: _status, ...replay } = item;
  // Nothing is stored at the server, so an item that is only an id would not be found there.
  const whole = item.encrypted_content || listOf(item.content).length > 0;
  return [{ type: 'thinking', text: partsText(item.summary, '\n\n') || content, replay: whole ? replay : undefined }];
}

/** Reads Responses API events, and whole responses. */
export class ResponsesDecoder implements Decoder {
  state: Decoder['state'] = 'open';
  counts: Counts | undefined;
  readonly #hear: OutputListener;
  #entries: Entry[] = [];
  #calls = 0;
  #cut = false;

  constructor(hear: OutputListener) {
    this.#hear = hear;
  }

  take(frame: JsonObject): Json | undefined {
    const type = stringOf(frame.type);
    const kind = DELTAS.get(type);
    if (kind) {
      this.#addDelta(frame, kind);
      return undefined;
    }
    switch (type) {
      case 'response.output_item.added':
        this.#open(frame, objectOf(frame.item));
        return undefined;
      case 'response.output_item.done': {
        const item = objectOf(frame.item);
        const entry = this.#find(frame, item.type, item.id) ?? this.#open(frame, item);
        Object.assign(entry, { item: { ...entry.item, ...item }, done: true });
        return undefined;
      }
      case 'response.reasoning_summary_part.added':
        if (frame.summary_index) this.#hear({ reasoning: '\n\n' });
        return undefined;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        return this.#close({ status: type.slice('response.'.length), ...objectOf(frame.response) });
      case 'error':
        return frame.error ?? frame;
      default:
        return Array.isArray(frame.output) ? this.#close(frame) : (frame.error ?? undefined);
    }
  }

  #open(frame: JsonObject, item: JsonObject): Entry {
    const entry: Entry = { index: frame.output_index, item, pieces: [], done: false };
    this.#entries.push(entry);
    this.#hear(isCall(item) ? { receiving: ++this.#calls } : {});
    return entry;
  }

  /** Gateways change an item's id between events, or reuse an index, but not both. */
  #find(frame: JsonObject, type: Json | undefined, id: Json | undefined): Entry | undefined {
    const open = this.#entries.filter(({ item, done }) => !done && item.type === type);
    return (
      open.findLast(({ item, index }) => item.id === id && index === frame.output_index) ??
      open.findLast(({ index }) => index === frame.output_index) ??
      open.findLast(({ item }) => item.id === id)
    );
  }

  #addDelta(frame: JsonObject, type: string): void {
    const delta = stringOf(frame.delta);
    if (!delta) return;
    (this.#find(frame, type, frame.item_id) ?? this.#open(frame, { type })).pieces.push(delta);
    if (type === 'message') this.#hear({ text: delta });
    else this.#hear(type === 'reasoning' ? { reasoning: delta } : { argumentChars: delta.length });
  }

  #close(response: JsonObject): Json | undefined {
    this.counts = countsOf(response.usage);
    if (response.error) return response.error;
    const status = response.status ?? 'completed';
    if (status !== 'completed' && status !== 'incomplete') return `The response ended as ${stringOf(status)}.`;
    this.#cut = status === 'incomplete';
    this.state = 'closed';
    const output = listOf(response.output).map(objectOf);
    // Some servers leave items out of the closing account.
    if (output.length >= this.#entries.length) {
      this.#entries = output.map((item, index) => {
        const seen = this.#entries[index];
        const same = seen && seen.item.type === item.type ? seen : undefined;
        return { index, item, pieces: same?.pieces ?? [], done: true };
      });
    }
    return undefined;
  }

  finish(): Decoded {
    const last = this.#entries.at(-1);
    const blocks = this.#entries.flatMap((entry) => blocksIn(entry, this.#cut && entry === last));
    // Reasoning that led to nothing is refused.
    for (const block of blocks.slice(blocks.findLastIndex(({ type }) => type !== 'thinking') + 1)) {
      if (block.type === 'thinking') delete block.replay;
    }
    return { ...flatten(blocks), ...(this.#cut ? { cut: 'length' } : {}) };
  }
}
