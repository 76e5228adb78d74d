import { traceOf } from '#shared/errors.ts';
import type { Host } from './host.ts';

export type Soon<Value> = Value | Promise<Value>;

/** Calls features at a named point: always one after another, in the order they were added, under one of two rules. */
export class Hooks<Points> {
  readonly #log: Host['log'];
  readonly #features: Points[] = [];

  constructor(log: Host['log']) {
    this.#log = log;
  }

  add(...features: Points[]): void {
    this.#features.push(...features);
  }

  /** Before something happens. The first feature to throw prevents it, and the rest are not called. */
  async before<Value>(point: (feature: Points) => Soon<Value | undefined>): Promise<Value[]> {
    const values: Value[] = [];
    for (const feature of this.#features) {
      const answer = point(feature);
      // Most features have nothing at a point, and waiting for each would add up.
      const value = answer === undefined ? answer : await answer;
      if (value !== undefined) values.push(value);
    }
    return values;
  }

  /** After something has happened. A feature that throws is logged, and the rest still have their turn. */
  after<Value>(point: (feature: Points) => Soon<Value | undefined>): Promise<Value[]> {
    const log = (error: unknown): undefined => void this.#log('error', traceOf(error));
    return this.before((feature) => {
      try {
        const answer = point(feature);
        return answer instanceof Promise ? answer.catch(log) : answer;
      } catch (error) {
        return log(error);
      }
    });
  }

  /** `before`, for a point inside a transaction, where nothing can be awaited. */
  now<Value>(point: (feature: Points) => Value | undefined): Value[] {
    return this.#features.map(point).filter((value) => value !== undefined);
  }
}
