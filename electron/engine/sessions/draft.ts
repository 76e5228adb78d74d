import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import type { Draft, Publish } from '#shared/push.ts';
import type { Secrets } from '../base/secrets.ts';
import type { KeyValueTable, Store } from '../store/store.ts';

const SAVE_EVERY_MS = 1000;

interface Deps {
  publish: Publish;
  secrets: Secrets;
  store: Store;
}

const draftSchema = z.object({ id: z.string(), text: z.string(), reasoning: z.string(), receiving: z.number() });

export function savedDrafts(store: Store): KeyValueTable<Draft> {
  return store.table('drafts', draftSchema);
}

/** The reply that a session is streaming. Its tokens are pushed, not logged, and saved within a second in case of a crash. */
export class DraftWriter {
  current: Draft | undefined;
  readonly #deps: Deps;
  readonly #sessionId: string;
  #saving: NodeJS.Timeout | undefined;
  #saved = false;

  constructor(deps: Deps, sessionId: string) {
    this.#deps = deps;
    this.#sessionId = sessionId;
  }

  add(id: string, { text = '', reasoning = '', receiving }: Partial<Omit<Draft, 'id'>>): void {
    if (this.current?.id !== id) this.current = { id, text: '', reasoning: '', receiving: 0 };
    const draft = this.current;
    const offsets = { textAt: draft.text.length, reasoningAt: draft.reasoning.length };
    draft.text += text;
    draft.reasoning += reasoning;
    draft.receiving = receiving ?? draft.receiving;
    const delta = { id, text, reasoning, receiving: draft.receiving, ...offsets };
    this.#deps.publish({ type: 'draft', sessionId: this.#sessionId, delta });
    this.#saving ??= setTimeout(() => {
      this.#saving = undefined;
      try {
        this.save();
      } catch (error) {
        // A full disk fails the session when the reply is committed, with that cause.
        if (!(error instanceof Fault && error.kind === 'storage')) throw error;
      }
    }, SAVE_EVERY_MS);
  }

  save(): void {
    if (!this.current) return;
    const { store, secrets } = this.#deps;
    savedDrafts(store).put(this.#sessionId, secrets.redactAll(this.current), this.#sessionId);

    this.#saved = true;
  }

  end(): void {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    if (this.#saved) savedDrafts(this.#deps.store).delete(this.#sessionId);
    this.#saved = false;
    if (!this.current) return;
    this.current = undefined;
    this.#deps.publish({ type: 'draft', sessionId: this.#sessionId });
  }
}
