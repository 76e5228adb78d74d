import type { Draft } from '#shared/push.ts';
import type { Core } from '../core.ts';
import type { KeyValueTable, Store } from '../store/store.ts';

const SAVE_EVERY_MS = 1000;

export function draftShelf(store: Store): KeyValueTable<Draft> {
  return store.shelf('drafts');
}

/** The reply that a session is streaming. Its tokens are pushed, not logged, and saved now and then in case of a crash. */
export class DraftWriter {
  current: Draft | undefined;
  readonly #core: Core;
  readonly #sessionId: string;
  #savedAt = 0;
  #onShelf = false;

  constructor(core: Core, sessionId: string) {
    this.#core = core;
    this.#sessionId = sessionId;
  }

  add(id: string, { text = '', reasoning = '', receiving }: Partial<Omit<Draft, 'id'>>): void {
    if (this.current?.id !== id) {
      this.current = { id, text: '', reasoning: '', receiving: 0 };
      this.#savedAt = Date.now();
    }
    const draft = this.current;
    const offsets = { textAt: draft.text.length, reasoningAt: draft.reasoning.length };
    draft.text += text;
    draft.reasoning += reasoning;
    draft.receiving = receiving ?? draft.receiving;
    const delta = { id, text, reasoning, receiving: draft.receiving, ...offsets };
    this.#core.publish({ type: 'draft', sessionId: this.#sessionId, delta });
    if (Date.now() - this.#savedAt >= SAVE_EVERY_MS) this.save();
  }

  save(): void {
    if (!this.current) return;
    const { store, secrets } = this.#core;
    draftShelf(store).put(this.#sessionId, secrets.redactAll(this.current), this.#sessionId);
    this.#savedAt = Date.now();
    this.#onShelf = true;
  }

  end(): void {
    if (this.#onShelf) draftShelf(this.#core.store).delete(this.#sessionId);
    this.#onShelf = false;
    if (!this.current) return;
    this.current = undefined;
    this.#core.publish({ type: 'draft', sessionId: this.#sessionId });
  }
}
