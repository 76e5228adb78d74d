import { useShallow } from 'zustand/react/shallow';
import { hasLanded } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { useSessions } from '../state/sessions.ts';
import { confirm } from '../ui/confirm.tsx';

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

export function confirmPick(session: Session): Promise<boolean> {
  const body =
    'Its work is merged into the project, if the checks pass there. The others are then stopped, and their work is discarded for good.';
  return confirm({ title: `Land the work of ${nameOf(session)}?`, body, action: 'Land and discard the rest' });
}

/** Whether landing the session would decide a Best of N. */
export function isUndecided({ id, contest }: Session): boolean {
  const rivals = [...useSessions.getState().byId.values()].filter(
    (one) => contest && one.contest === contest && one.id !== id,
  );
  return rivals.some(({ worktree }) => worktree?.state === 'open') && !rivals.some(hasLanded);
}
