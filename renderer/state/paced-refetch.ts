import { useEffect, useRef } from 'react';
import type { MethodName } from '#shared/api/index.ts';
import { refresh } from './query.ts';

const PACE_MS = 1000;

/** Fetches the method's answers again after `revision` changes, at most once a second however fast it does. */
export function usePacedRefetch(revision: number, name: MethodName): void {
  const last = useRef({ revision, at: 0 });
  useEffect(() => {
    if (revision === last.current.revision) return;
    const timer = setTimeout(
      () => {
        last.current = { revision, at: Date.now() };
        void refresh(name);
      },
      Math.max(0, last.current.at + PACE_MS - Date.now()),
    );
    return () => clearTimeout(timer);
  }, [revision, name]);
}
