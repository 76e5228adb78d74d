import { type AgentOffer, agentOfferSchema } from '#shared/external.ts';
import type { Publish } from '#shared/push.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';

interface Whose {
  project: string;
  agent: string;
}

const keyOf = ({ project, agent }: Whose): string => JSON.stringify([project, agent]);

/** What each agent last offered in each project, so that the composer need not start it to ask. */
export class Offers {
  readonly #table: KeyValueTable<AgentOffer>;
  readonly #publish: Publish;

  constructor({ store, publish }: { store: Store; publish: Publish }) {
    this.#table = store.table('external-offers', agentOfferSchema);
    this.#publish = publish;
  }

  of(whose: Whose): AgentOffer | undefined {
    return this.#table.get(keyOf(whose));
  }

  note(whose: Whose, news: Partial<AgentOffer>): void {
    const before = this.of(whose);
    const offer = { options: [], commands: [], ...before, ...news };
    if (JSON.stringify(offer) === JSON.stringify(before)) return;
    this.#table.put(keyOf(whose), offer);
    this.#publish({ type: 'stale', topic: 'external.offer' });
  }
}
