import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '#shared/errors.ts';

const RETRY_MS = 2000;

/**
 * Repeats a write that must not be lost for as long as the database refuses it, as on a full disk, or until `closed`
 * aborts. The first attempt is synchronous. Any other error is thrown.
 */
export async function retryWrite(
  write: () => unknown,
  closed: AbortSignal,
  onRefusal: (fault: Fault, first: boolean) => void,
): Promise<void> {
  for (let first = true; ; first = false) {
    try {
      return void write();
    } catch (error) {
      if (closed.aborted) return;
      if (!(error instanceof Fault && error.kind === 'storage')) throw error;
      onRefusal(error, first);
      await sleep(RETRY_MS);
    }
  }
}
