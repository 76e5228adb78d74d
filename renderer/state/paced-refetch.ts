import { useEffect, useRef } from 'react';
import type { MethodName } from '#shared/api/index.ts';
import { refresh } from './query.ts';
import { useSessions } from './sessions.ts';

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

/** Keeps the method's answers up with every session's events. As a component of its own, it draws nothing else again. */
export function Refetcher({ name }: { name: MethodName }): null {
  usePacedRefetch(
    useSessions(({ byId }) => [...byId.values()].reduce((sum, { eventCount }) => sum + eventCount, 0)),
    name,
  );
  return null;
}
