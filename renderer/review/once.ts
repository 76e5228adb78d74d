const DOUBLE_CLICK_MS = 500;

/**
 * Ignores calls while the last one runs, and for as long as a double click takes. By its second click, the button under
 * the pointer may stand for something else: the next hunk, or the rewind before.
 */
export function oncePerClick<Args extends unknown[]>(
  action: (...args: Args) => Promise<unknown>,
): (...args: Args) => Promise<void> {
  let readyAt = 0;
  return async (...args) => {
    const now = performance.now();
    if (now < readyAt) return;
    readyAt = Number.POSITIVE_INFINITY;
    await action(...args).finally(() => {
      readyAt = now + DOUBLE_CLICK_MS;
    });
  };
}
