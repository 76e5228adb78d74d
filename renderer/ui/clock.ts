import { useSyncExternalStore } from 'react';

interface Clock {
  subscribe(listener: () => void): () => void;
  read(): number;
}

/** One timer serves every reader, and runs only while there is one. */
function createClock(periodMs: number): Clock {
  const listeners = new Set<() => void>();
  let timer: ReturnType<typeof setInterval> | undefined;
  let ticks = 0;
  const tick = (): void => {
    ticks += 1;
    for (const listener of listeners) listener();
  };
  return {
    subscribe: (listener) => {
      listeners.add(listener);
      timer ??= setInterval(tick, periodMs);
      return () => {
        listeners.delete(listener);
        if (listeners.size > 0) return;
        clearInterval(timer);
        timer = undefined;
      };
    },
    read: () => ticks,
  };
}

const CLOCKS = {
  second: createClock(1000),
  minute: createClock(60_000),
  never: { subscribe: () => () => {}, read: () => 0 },
} satisfies Record<string, Clock>;

/** The time of this render. The component renders again every second or minute. */
export function useNow(every: keyof typeof CLOCKS = 'second'): number {
  useSyncExternalStore(CLOCKS[every].subscribe, CLOCKS[every].read);
  return Date.now();
}
