import type { Json } from '#shared/calls.ts';
import { asArguments, joinArguments } from '../wire/arguments.ts';
import { settleCall, type WireCall } from '../wire/decoder.ts';
import { type JsonObject, objectOf, stringOf } from '../wire/loose.ts';

interface Slot {
  index: number | undefined;
  id: string;
  name: string;
  pieces: string[];
  /** The pieces that came with a name, where a second call to the same tool could begin. */
  named: number[];
  replay?: Json;
}

function isWhole({ pieces }: Slot): boolean {
  return /[}"]\s*$/.test(pieces.at(-1) ?? '') && (joinArguments(pieces) ?? '{}') !== '{}';
}

function opensCall(slot: Slot, id: string, name: string): boolean {
  if (!name || !slot.name) return false;
  if (name !== slot.name) return true;
  return id !== '' && id !== slot.id && slot.id !== '';
}

/** Separates calls to one tool that neither index nor id told apart. */
function split(slot: Slot): Slot[] {
  if (slot.named.length < 2 || joinArguments(slot.pieces) !== undefined) return [slot];
  const parts: Slot[] = [];
  let from = 0;
  for (const at of slot.named) {
    if (!/^\s*"?\{|^$/.test(slot.pieces[at] ?? '')) continue;
    const part = { ...slot, pieces: slot.pieces.slice(from, at) };
    if (!isWhole(part)) continue;
    parts.push(part);
    from = at;
  }
  parts.push({ ...slot, pieces: slot.pieces.slice(from) });
  const texts = parts.map(({ pieces }) => joinArguments(pieces));
  return parts.filter(({ pieces }, at) => pieces.join('') !== '' && (at === 0 || texts[at] !== texts[at - 1]));
}

/** Mends a call whose every fragment came under a new index, or under a new id with its name. */
function rejoin(slots: Slot[]): Slot[] {
  const joined: Slot[] = [];
  for (const slot of slots) {
    const last = joined.at(-1);
    const starts = slot.name !== '' && (slot.name !== last?.name || /^\s*("?\{|$)/.test(slot.pieces.join('')));
    if (last && !starts && !isWhole(last)) last.pieces = last.pieces.concat(slot.pieces);
    else joined.push({ ...slot });
  }
  return joined;
}

/** Works out which call each fragment of a Chat Completions stream belongs to. */
export class CallAssembly {
  readonly #slots: Slot[] = [];

  get size(): number {
    return this.#slots.length;
  }

  /** Returns how many characters of arguments it brought. */
  add(fragment: JsonObject): number {
    const called = objectOf(fragment.function);
    const id = typeof fragment.id === 'number' ? String(fragment.id) : stringOf(fragment.id);
    const name = stringOf(called.name);
    const slot = this.#slotFor(typeof fragment.index === 'number' ? fragment.index : undefined, id, name);
    slot.id ||= id;
    slot.name ||= name;
    if (fragment.extra_content) slot.replay = fragment.extra_content;
    const args =
      typeof called.arguments === 'string' ? called.arguments : JSON.stringify(called.arguments ?? undefined);
    if (name) slot.named.push(slot.pieces.length);
    if (name || args) slot.pieces.push(args ?? '');
    return args?.length ?? 0;
  }

  #slotFor(index: number | undefined, id: string, name: string): Slot {
    const inReach = (slot: Slot): boolean => index === undefined || slot.index === index;
    const byId = id ? this.#slots.findLast((slot) => inReach(slot) && slot.id === id) : undefined;
    const found = byId ?? this.#slots.findLast(inReach);
    if (found && !opensCall(found, id, name)) return found;
    const slot: Slot = { index, id: '', name: '', pieces: [], named: [] };
    this.#slots.push(slot);
    return slot;
  }

  /** `cut` says that the reply ended at its length limit. */
  finish(cut: boolean): WireCall[] {
    const slots = rejoin(this.#slots.filter(({ name, pieces }) => name || pieces.length > 0)).flatMap(split);
    return slots.map(({ id, name, pieces, replay }, at) => {
      const raw = pieces.join('');
      // At the limit, a tail that parses by itself may be an inner object, and no arguments may be none yet.
      const doubtful = cut && at === slots.length - 1;
      const args = doubtful ? asArguments(raw) : joinArguments(pieces);
      const call = { providerId: id, name, args: raw, ...(replay ? { replay } : {}) };
      return settleCall(call, doubtful && args === '{}' ? undefined : args, cut);
    });
  }
}
