// Another Coppice sets a request's cost aside before it is made, so unlike other agents it can be held to a part of the budget.
import { Fault } from '#shared/errors.ts';
import { isAtWork } from '#shared/status.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { pauseAt } from '../../sessions/model/ledger.ts';
import type { Run } from '../../sessions/run.ts';
import { ShareSpent } from './link.ts';
import type { AskWorker } from './mirror.ts';
import type { SpendingDeps } from './spending.ts';

/** One run's shares. Each turn gets an even part of what is left, or all of it once a part has paid for nothing. */
export class Shares {
  readonly #deps: SpendingDeps;
  readonly #run: Run;
  #whole = false;

  constructor(deps: SpendingDeps, run: Run) {
    this.#deps = deps;
    this.#run = run;
  }

  /** Undefined if the turn used its share up, and so is to be taken again. */
  async within<End>(ask: AskWorker, turn: () => Promise<End>): Promise<End | undefined> {
    const [{ store, models, pauses }, run] = [this.#deps, this.#run];
    const { id, treeId } = run.session;
    const atWork = store.subtree(treeId).filter(({ status, external }) => isAtWork(status) && !external?.nested);
    const taken = models.share(run, this.#whole ? 1 : Math.max(2, atWork.length));
    if (taken.kind !== 'granted') {
      if (taken.kind === 'spent') pauses.impose(treeId, taken.pause);
      else {
        run.show({ kind: 'working', phase: 'model', activity: 'Waiting for room in the budget', held: true });
        await taken.settled(run.signal);
      }
      return undefined;
    }
    const spent = (): number => tokensOf(totalUsage(store.subtree(id)));
    const before = spent();
    try {
      await ask('worker.allow', { share: taken.share });
      return await turn();
    } catch (error) {
      if (!(error instanceof ShareSpent)) throw error;
      const [cap] = models.caps(run).toSorted((a, b) => b.spent / b.limit - a.spent / a.limit);
      if (!cap) throw new Fault(error.message);
      const stuck = spent() === before;
      if (stuck && this.#whole) pauses.impose(treeId, pauseAt(cap, `. ${run.agent.name} says: ${error.message}`));
      this.#whole = stuck && !this.#whole;
      return undefined;
    } finally {
      taken.release();
    }
  }
}
