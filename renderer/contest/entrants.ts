import { useShallow } from 'zustand/react/shallow';
import type { Session } from '#shared/session.ts';
import { useSessions } from '../state/sessions.ts';

/** The roots of one Best of N, in the order they were entered, which the index keeps. */
export function useEntrants(contest: string | undefined): Session[] {
  return useSessions(
    useShallow(({ byId }) =>
      contest === undefined ? [] : [...byId.values()].filter((session) => session.contest === contest),
    ),
  );
}

/** A title begins with its entrant's name, numbered if it took part twice, unless the person has changed it. */
export function nameOf({ agent, model, title }: Session): string {
  const [start = ''] = title.split(': ', 1);
  return start.startsWith(model ?? agent) ? start : (model ?? agent);
}
