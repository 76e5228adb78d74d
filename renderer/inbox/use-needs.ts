import { useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { useSessions } from '../state/sessions.ts';
import { type Need, needsOf, needySessions } from './needs.ts';

export function useNeeds(): Need[] {
  const sessions = useSessions(useShallow(({ byId }) => needySessions(byId)));
  return useMemo(() => needsOf(sessions), [sessions]);
}
