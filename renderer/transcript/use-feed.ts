import { useEffect, useState } from 'react';
import { call, onPushes } from '../state/bridge.ts';
import { getSession, useSessionValue } from '../state/sessions.ts';
import { useView } from '../state/view.ts';
import { watchSession } from '../state/watch.ts';
import { Feed } from './feed.ts';
import { positions } from './view-memory.ts';

/** The session's transcript, kept current for as long as the component is mounted. */
export function useFeed(sessionId: string): Feed {
  const [feed] = useState(
    () =>
      new Feed({
        page: (where) => call('transcript.page', { sessionId, ...where }),
        eventCount: () => getSession(sessionId)?.eventCount ?? 0,
      }),
  );

  useEffect(() => {
    const unwatch = watchSession(sessionId);
    const unsubscribe = onPushes((pushes) => {
      for (const push of pushes) {
        if (push.type === 'commit') feed.hear(push.events.filter((event) => event.sessionId === sessionId));
        else if (push.type === 'draft' && push.sessionId === sessionId) feed.hearDraft(push.delta);
        else if (push.type === 'stale' && push.topic === '') feed.reconnect();
      }
      feed.catchUp();
    });
    const { reveal } = useView.getState();
    void feed.show((reveal?.sessionId === sessionId ? reveal : positions.get(sessionId))?.index);
    return () => {
      unsubscribe();
      unwatch();
    };
  }, [feed, sessionId]);

  // A session that another process runs sends no events: only its summary says that there are more.
  const foreignCount = useSessionValue(sessionId, ({ elsewhere, eventCount }) => (elsewhere ? eventCount : 0));
  useEffect(() => {
    if (foreignCount !== undefined) feed.catchUp();
  }, [feed, foreignCount]);

  return feed;
}
