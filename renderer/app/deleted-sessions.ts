import { pathOf } from '../state/session-index.ts';
import { useSessions } from '../state/sessions.ts';
import { closeSecondPane, useView } from '../state/view.ts';

/** A pane whose session is gone falls back to its nearest ancestor, or to the new-session composer. */
export function dropDeletedSessions(): () => void {
  return useSessions.subscribe((now, before) => {
    if (!now.loaded) return;
    // A session that was only just created may be opened before its summary arrives.
    const gone = (id: string | undefined): boolean =>
      id !== undefined && !now.byId.has(id) && (!before.loaded || before.byId.has(id));
    const { sessionId, secondId } = useView.getState();
    if (gone(secondId)) closeSecondPane();
    if (!gone(sessionId)) return;
    const ancestor = pathOf(before, sessionId).findLast(({ id }) => now.byId.has(id));
    useView.setState({ sessionId: ancestor?.id ?? useView.getState().secondId });
    closeSecondPane();
  });
}
