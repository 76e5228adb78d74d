/** Stops waiting when the signal aborts. The work goes on, since other agents share it. */
export function untilAborted(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    void work.then(() => resolve(), reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
