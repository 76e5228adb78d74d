import { useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { type Need, needsOf, needySessions } from '#shared/needs.ts';
import { useSessions } from '../state/sessions.ts';

export function useNeeds(): Need[] {
  const sessions = useSessions(useShallow(({ byId }) => needySessions(byId)));
  return useMemo(() => needsOf(sessions), [sessions]);
}
