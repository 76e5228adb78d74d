import type { Push } from '#shared/push.ts';

/** Longer than the gap between a typist's keys, and too short for output to look stuck. */
const PAUSE_MS = 250;
/** Drawing output can hold up the next key, so a steady typist's is drawn only this often. */
const WHILE_TYPING_MS = 1500;
/** Drawing takes about four frames, which do not fit between keys that come closer than this, as a held one's do. */
const BURST_GAP_MS = 70;
const IN_BURST_MS = 5000;
const CAN_WAIT = new Set<Push['type']>(['commit', 'draft', 'pulse', 'stale']);

/** A key that follows agents' output into the same frame waits for the next one. So between keys, output waits instead. */
export class PushPacer {
  readonly #deliver: (pushes: Push[]) => void;
  #held: Push[][] = [];
  #flushedAt = -Infinity;
  #typedAt = -Infinity;
  #typing: ReturnType<typeof setTimeout> | undefined;

  constructor(deliver: (pushes: Push[]) => void) {
    this.#deliver = deliver;
  }

  add(pushes: Push[]): void {
    this.#held.push(pushes);
    if (this.#typing === undefined || !pushes.every(({ type }) => CAN_WAIT.has(type))) this.flush();
  }

  /** `painted` settles once the letter is on screen, which is when the next key is furthest off. */
  typed(painted: Promise<unknown>): void {
    const longest = performance.now() - this.#typedAt < BURST_GAP_MS ? IN_BURST_MS : WHILE_TYPING_MS;
    this.#typedAt = performance.now();
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      this.#typing = undefined;
      this.flush();
    }, PAUSE_MS);
    void painted.then(() => performance.now() - this.#flushedAt >= longest && this.flush());
  }

  flush(): void {
    if (this.#held.length > 0) this.#flushedAt = performance.now();
    for (const pushes of this.#held.splice(0)) this.#deliver(pushes);
  }
}
