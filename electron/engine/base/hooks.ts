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
      const value = await point(feature);
      if (value !== undefined) values.push(value);
    }
    return values;
  }

  /** After something has happened. A feature that throws is logged, and the rest still have their turn. */
  after<Value>(point: (feature: Points) => Soon<Value | undefined>): Promise<Value[]> {
    return this.before(async (feature) => {
      try {
        return await point(feature);
      } catch (error) {
        return void this.#log('error', traceOf(error));
      }
    });
  }

  /** `before`, for a point inside a transaction, where nothing can be awaited. */
  now<Value>(point: (feature: Points) => Value | undefined): Value[] {
    return this.#features.map(point).filter((value) => value !== undefined);
  }
}
