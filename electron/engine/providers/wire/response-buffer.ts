const HALF_CHARS = 256 * 1024;

/** The raw text of one response: all of it, or its start and its end. */
export class ResponseBuffer {
  #head = '';
  #tail = '';
  #total = 0;

  get truncated(): boolean {
    return this.#total > 2 * HALF_CHARS;
  }

  get text(): string {
    return this.truncated ? `${this.#head}\n\n: …\n\n${this.#tail.slice(-HALF_CHARS)}` : this.#head + this.#tail;
  }

  add(text: string): void {
    const room = Math.max(0, HALF_CHARS - this.#total);
    this.#total += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * HALF_CHARS) this.#tail = this.#tail.slice(-HALF_CHARS);
  }
}
