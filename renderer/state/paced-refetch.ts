import { useEffect, useRef } from 'react';

const PACE_MS = 1000;

/** Calls `refetch` after `revision` changes, at most once a second however fast it does. */
export function usePacedRefetch(revision: number, refetch: () => unknown): void {
  const last = useRef({ revision, at: 0 });
  useEffect(() => {
    if (revision === last.current.revision) return;
    const timer = setTimeout(
      () => {
        last.current = { revision, at: Date.now() };
        refetch();
      },
      Math.max(0, last.current.at + PACE_MS - Date.now()),
    );
    return () => clearTimeout(timer);
  }, [revision, refetch]);
}
