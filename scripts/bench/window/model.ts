import { fork } from 'node:child_process';
import { once } from 'node:events';

export const TOKENS_A_SECOND = 50;
/** How many files the agents take turns to read. */
export const FILES = 20;

export type Order =
  | { type: 'count' }
  /** Every working agent ends its reply and reports. */
  | { type: 'report' }
  /** Goes on with the answer to a prompt that starts with `%%dictate`. */
  | { type: 'dictate'; words: string[]; perSecond: number }
  | { type: 'end-dictation' };

export interface Model {
  url: string;
  /** Resolves once the order is carried out, with the number of tokens streamed so far. One order at a time. */
  order(order: Order): Promise<number>;
  close(): void;
}

export async function startModel(): Promise<Model> {
  const child = fork(new URL('./model-process.ts', import.meta.url));
  const answer = async (): Promise<number> =>
    (await once(child, 'message', { signal: AbortSignal.timeout(120_000) }))[0];
  return {
    url: `http://127.0.0.1:${await answer()}/v1`,
    order: (order) => {
      child.send(order);
      return answer();
    },
    close: () => child.disconnect(),
  };
}
