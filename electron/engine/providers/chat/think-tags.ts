/** The closing tag for each opening one. */
const TAGS = new Map([
  ...['think', 'thinking', 'thought', 'reasoning', 'seed:think', 'mm:think'].map(
    (name) => [`<${name}>`, `</${name}>`] as const,
  ),
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<|channel>thought', '<channel|>'],
  ['<|channel|>analysis<|message|>', '<|end|><|start|>assistant<|channel|>final<|message|>'],
]);
const OPENINGS = [...TAGS.keys()];

export interface Sorted {
  text: string;
  reasoning: string;
}

/** A reply as it came, or nothing if `opening` is no tag. A template's own tokens are left out: servers refuse them. */
export function withTags(opening: string, reasoning: string, text: string): string | undefined {
  const closing = TAGS.get(opening);
  if (!closing) return undefined;
  return opening.startsWith('<|') ? text : `${opening}${reasoning}${closing}\n\n${text}`;
}

/** Whether the text speaks of the tag at `from`: in code, in quotes, or as a word of a sentence. */
function isMention(text: string, from: number, to: number): boolean {
  const before = text.slice(0, from);
  const isOpen = (part: string, mark: string): boolean => part.split(mark).length % 2 === 0;
  if (isOpen(before, '```') || isOpen(before.slice(before.lastIndexOf('\n') + 1), '`')) return true;
  return !/[.!?。] $/.test(before.slice(-2)) && /^(["'“‘]["'”’]| [ .,;:)])$/.test(`${text[from - 1]}${text[to]}`);
}

/** Some templates put the opening tag in the prompt, so that only the closing one shows where the answer starts. */
export function splitUnopened(text: string, reasoning: string): Sorted & { opening?: string } {
  for (const [opening, closing] of TAGS) {
    const end = text.indexOf(closing);
    if (end < 0) continue;
    const before = text.slice(0, end).trim();
    if (before.includes(opening) || (before && reasoning) || isMention(text, end, end + closing.length)) continue;
    return { text: text.slice(end + closing.length).trimStart(), reasoning: reasoning || before, opening };
  }
  return { text, reasoning };
}

/** Where the text ends with a start of the tag, or else its length. */
function partialAt(text: string, tag: string): number {
  let at = Math.max(0, text.length - tag.length);
  while (at < text.length && !tag.startsWith(text.slice(at))) at++;
  return at;
}

/** Sorts content into reasoning and text. Only a tag at the very start counts: later ones are the model's subject. */
export class ThinkTags {
  opening: string | undefined;
  #state: 'start' | 'inside' | 'after' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';

  push(content: string): Sorted {
    let rest = this.#held + content;
    let reasoning = '';
    this.#held = '';
    if (this.#state === 'start') {
      const begun = rest.trimStart();
      this.opening = OPENINGS.find((tag) => begun.startsWith(tag));
      if (this.opening) {
        this.#state = 'inside';
        rest = begun.slice(this.opening.length);
      } else if (OPENINGS.some((tag) => tag.startsWith(begun)) && rest.length < 100) return this.#hold(rest, '');
      else this.#state = 'text';
    }
    if (this.#state === 'inside') {
      const closing = TAGS.get(this.opening ?? '') ?? '';
      const end = rest.indexOf(closing);
      if (end < 0) {
        const tag = partialAt(rest, closing);
        return this.#hold(rest.slice(tag), rest.slice(0, tag));
      }
      this.#state = 'after';
      reasoning = rest.slice(0, end);
      rest = rest.slice(end + closing.length);
    }
    if (this.#state === 'after') {
      rest = rest.trimStart();
      if (rest) this.#state = 'text';
    }
    return { text: rest, reasoning };
  }

  flush(): Sorted {
    return this.#state === 'inside' ? { text: '', reasoning: this.#held } : { text: this.#held, reasoning: '' };
  }

  #hold(held: string, reasoning: string): Sorted {
    this.#held = held;
    return { text: '', reasoning };
  }
}
