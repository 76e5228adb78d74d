const OPEN = '<think>';
const CLOSE = '</think>';

export interface Sorted {
  text: string;
  reasoning: string;
}

/** Sorts content into reasoning and text. Only a tag at the very start counts: later ones are the model's subject. */
export class ThinkTags {
  #state: 'start' | 'inside' | 'after' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';

  push(content: string): Sorted {
    let rest = this.#held + content;
    let reasoning = '';
    this.#held = '';
    if (this.#state === 'start') {
      const begun = rest.trimStart();
      if (begun.startsWith(OPEN)) {
        this.#state = 'inside';
        rest = begun.slice(OPEN.length);
      } else if (OPEN.startsWith(begun) && rest.length < 100) return this.#hold(rest, '');
      else this.#state = 'text';
    }
    if (this.#state === 'inside') {
      const end = rest.indexOf(CLOSE);
      if (end < 0) {
        const tag = rest.lastIndexOf('<');
        return tag >= 0 && CLOSE.startsWith(rest.slice(tag))
          ? this.#hold(rest.slice(tag), rest.slice(0, tag))
          : { text: '', reasoning: rest };
      }
      this.#state = 'after';
      reasoning = rest.slice(0, end);
      rest = rest.slice(end + CLOSE.length);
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
