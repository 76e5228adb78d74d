import { Fault } from '#shared/errors.ts';
import type { Answer, PersonRequest } from '#shared/requests.ts';
import type { Store } from '../store/store.ts';

interface Waiting {
  sessionId: string;
  request: PersonRequest;
  settle(answer?: Answer): void;
}

const ANSWERS: Record<PersonRequest['kind'], Answer['kind']> = { approval: 'allow', question: 'reply', plan: 'accept' };

/** The one queue of approvals, questions and plans, from every depth of every tree. */
export class Requests {
  readonly #store: Store;
  readonly #waiting = new Map<string, Waiting>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** No answer means that `lapse` aborted first. */
  async ask(sessionId: string, request: PersonRequest, lapse: AbortSignal): Promise<Answer | undefined> {
    if (lapse.aborted) return undefined;
    let onLapse = (): void => {};
    try {
      const answer = await new Promise<Answer | undefined>((settle) => {
        onLapse = () => settle(undefined);
        lapse.addEventListener('abort', onLapse);
        this.#waiting.set(request.id, { sessionId, request, settle });
        this.#store.append(sessionId, { type: 'request', request });
      });
      const open = this.#store.find(sessionId)?.requests.some(({ id }) => id === request.id);
      if (open) this.#store.append(sessionId, { type: 'answer', requestId: request.id });
      return answer;
    } finally {
      this.#waiting.delete(request.id);
      lapse.removeEventListener('abort', onLapse);
    }
  }

  answer(requestIds: string[], answer: Answer): void {
    const waiting = [...new Set(requestIds)].flatMap((id) => this.#waiting.get(id) ?? []);
    const misfit = waiting.find(({ request }) => answer.kind !== 'deny' && answer.kind !== ANSWERS[request.kind]);
    if (misfit) throw new Fault(`"${answer.kind}" does not answer this ${misfit.request.kind}.`, 'usage');
    this.#store.transact(() => {
      for (const { sessionId, request, settle } of waiting) {
        this.#store.append(sessionId, { type: 'answer', requestId: request.id, answer });
        this.#store.afterCommit(() => {
          this.#waiting.delete(request.id);
          settle(answer);
        });
      }
    });
  }
}
