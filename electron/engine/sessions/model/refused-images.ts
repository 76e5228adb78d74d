import { z } from 'zod';
import type { Image } from '#shared/messages.ts';
import type { Turn } from '../../providers/input.ts';
import { IMAGE_LEFT_OUT } from '../../providers/prompts.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Run } from '../run.ts';

const ABOUT_IMAGES = /image|vision|multi-?modal|\b(png|jpeg|webp|gif):/i;
const TAKES_NONE =
  /\bvision|multi-?modal|image(s|_url| inputs?)? (is |are )?(not |un|only )supported|support (for )?image(s| input)|(variant|type)\W+image_url/i;
/** Each guess at which image is at fault costs a request, though a refused one is free. */
const MAX_GUESSES = 8;
const idsSchema = z.array(z.string());

/** The end of an image file holds a checksum or compressed data, so there is no need to read all of it at each step. */
function idOf({ base64 }: Image): string {
  return `${base64.length} ${base64.slice(-64)}`;
}

function imagesIn(turn: Turn): readonly Image[] {
  return turn.role === 'user' ? (turn.images ?? []) : turn.results.flatMap((result) => result.images ?? []);
}

function hasImages(turn: Turn): boolean {
  return turn.role === 'user' ? !!turn.images?.length : turn.results.some(({ images }) => images?.length);
}

function without(ids: readonly string[], turn: Turn): Turn {
  const isRefused = (image: Image): boolean => ids.includes(idOf(image));
  const strip = (text: string, images: readonly Image[] = []): [string, Image[]] => [
    [text, ...images.filter(isRefused).map(() => IMAGE_LEFT_OUT)].join('\n'),
    images.filter((image) => !isRefused(image)),
  ];
  if (!imagesIn(turn).some(isRefused)) return turn;
  if (turn.role === 'user') {
    const [text, images] = strip(turn.text, turn.images);
    return { role: 'user', text, images };
  }
  const results = turn.results.map((result) => {
    const [output, images] = strip(result.output, result.images);
    return { ...result, output, images };
  });
  return { ...turn, results };
}

/** Finds, for one request, the fewest images that must be left out, and remembers them for the session and model. */
export class RefusedImages {
  readonly #table: KeyValueTable<string[]>;
  readonly #run: Run;
  readonly #key: string;
  readonly #turns: readonly Turn[];
  readonly #known: string[];
  #guesses: string[][] | undefined;
  #guess: string[] = [];
  #cause = '';

  constructor(store: Store, run: Run, model: string, turns: readonly Turn[]) {
    this.#table = store.table('refused-images', idsSchema);
    this.#run = run;
    this.#key = `${run.session.id} ${model}`;
    this.#turns = turns;
    this.#known = (turns.some(hasImages) && this.#table.get(this.#key)) || [];
  }

  /** The turns to send now. */
  get turns(): readonly Turn[] {
    const ids = [...this.#known, ...this.#guess];
    return ids.length > 0 ? this.#turns.map((turn) => without(ids, turn)) : this.#turns;
  }

  /** Moves on to the next guess. Returns false if the refusal is not about images, or no guess is left. */
  guessAgain(said: string, message: string): boolean {
    if (!ABOUT_IMAGES.test(said)) return false;
    this.#guesses ??= this.#allGuesses(TAKES_NONE.test(said));
    const next = this.#guesses.shift();
    this.#guess = next ?? this.#guess;
    this.#cause ||= message;
    return next !== undefined;
  }

  /** Call it when the request was answered. */
  confirm(): void {
    const count = this.#guess.length;
    if (count === 0) return;
    this.#table.put(this.#key, [...this.#known, ...this.#guess], this.#run.session.id);
    const text = `The model was not shown ${count === 1 ? 'one image' : `${count} images`}. ${this.#cause}`;
    this.#run.record({ type: 'notice', level: 'warning', text });
  }

  /** Images that no request has carried yet come first: each alone, the largest first, and then all of them. */
  #allGuesses(takesNone: boolean): string[][] {
    const idsIn = (turns: readonly Turn[]): string[] => {
      const images = turns.flatMap(imagesIn).sort((a, b) => b.base64.length - a.base64.length);
      return [...new Set(images.map(idOf))].filter((id) => !this.#known.includes(id));
    };
    const each = (ids: string[]): string[][] => ids.slice(0, MAX_GUESSES).map((id) => [id]);
    const all = idsIn(this.#turns);
    const lastReply = this.#turns.findLastIndex(({ role }) => role === 'assistant');
    const fresh = idsIn(this.#turns.slice(Math.max(0, lastReply)));
    const guesses = takesNone ? [all] : [...each(fresh), fresh, ...each(all), all];
    return [...new Map(guesses.map((ids) => [ids.join(), ids])).values()].filter((ids) => ids.length > 0);
  }
}
