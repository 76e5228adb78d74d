import { isDeepStrictEqual } from 'node:util';
import type { Json } from '#shared/calls.ts';
import { asArguments, joinArguments, settleCall, type WireCall } from '../wire/decoder.ts';
import { type JsonObject, objectOf, parseJson, stringOf } from '../wire/loose.ts';

interface Slot {
  index: number | undefined;
  id: string;
  name: string;
  pieces: string[];
  replay?: Json;
}

interface Fragment extends Omit<Slot, 'pieces'> {
  args: string;
}

/** The slot's arguments, if nothing could be added to them. */
function wholeArguments({ pieces }: Slot): string | undefined {
  const args = /[}"]\s*$/.test(pieces.at(-1) ?? '') ? joinArguments(pieces) : undefined;
  return args === '{}' ? undefined : args;
}

/** Where calls have ids, a different name without one, before any arguments, is the rest of the name. */
function extendsName(slot: Slot, { id, name }: Fragment): boolean {
  return name !== '' && name !== slot.name && !id && slot.id !== '' && slot.pieces.length === 0;
}

function opensCall(slot: Slot, fragment: Fragment): boolean {
  const { id, name, args } = fragment;
  if (!name || !slot.name || extendsName(slot, fragment)) return false;
  if (name !== slot.name || (id && slot.id && id !== slot.id)) return true;
  // Neither index nor id tells two calls to one tool apart: only new arguments after whole ones do.
  const whole = /^\s*(["{]|$)/.test(args) ? wholeArguments(slot) : undefined;
  return whole !== undefined && !isDeepStrictEqual(parseJson(whole), parseJson(asArguments(args) ?? ''));
}

function continues(last: Slot, slot: Slot): boolean {
  if (slot.name && slot.name !== last.name) return false;
  const text = slot.pieces.join('');
  // A name that is only said once more, after its call.
  if (text === '' && slot.index === last.index && (!slot.id || slot.id === last.id)) return true;
  if (!slot.name || /^\s*(?!"?\{)\S/.test(text)) return wholeArguments(last) === undefined;
  return joinArguments(last.pieces) === undefined && joinArguments(last.pieces.concat(slot.pieces)) !== undefined;
}

/** Mends a call whose later fragments came under a new index, or under a new id with its name. */
function rejoin(slots: Slot[]): Slot[] {
  const joined: Slot[] = [];
  for (const slot of slots) {
    const last = joined.at(-1);
    if (last && continues(last, slot)) {
      last.pieces = last.pieces.concat(slot.pieces);
      last.replay ??= slot.replay;
    } else joined.push({ ...slot });
  }
  return joined;
}

function readFragment({ index, id, function: called, extra_content }: JsonObject): Fragment {
  const { name, arguments: args } = objectOf(called);
  return {
    index: typeof index === 'number' || stringOf(index) ? Number(index) || 0 : undefined,
    id: typeof id === 'number' ? String(id) : stringOf(id),
    name: stringOf(name),
    args: typeof args === 'object' && args !== null ? JSON.stringify(args) : stringOf(args),
    replay: extra_content ?? undefined,
  };
}

/** Works out which call each fragment of a Chat Completions stream belongs to. */
export class CallAssembly {
  readonly #slots: Slot[] = [];

  get size(): number {
    return this.#slots.length;
  }

  /** Returns how many characters of arguments it brought. */
  add(raw: JsonObject): number {
    const fragment = readFragment(raw);
    const slot = this.#slotFor(fragment);
    if (!slot.name || extendsName(slot, fragment)) slot.name += fragment.name;
    slot.id ||= fragment.id;
    slot.replay ??= fragment.replay;
    if (fragment.args) slot.pieces.push(fragment.args);
    return fragment.args.length;
  }

  #slotFor(fragment: Fragment): Slot {
    const { index, id } = fragment;
    const inReach = (slot: Slot): boolean => index === undefined || slot.index === index;
    const byId = id ? this.#slots.findLast((slot) => inReach(slot) && slot.id === id) : undefined;
    const found = byId ?? this.#slots.findLast(inReach);
    if (found && !opensCall(found, fragment)) return found;
    const slot: Slot = { index, id: '', name: '', pieces: [] };
    this.#slots.push(slot);
    return slot;
  }

  /** `cut` says that the reply ended at its length limit. */
  finish(cut: boolean): WireCall[] {
    const slots = rejoin(this.#slots.filter(({ name, pieces }) => name || pieces.length > 0));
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
