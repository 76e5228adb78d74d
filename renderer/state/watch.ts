import { act } from './act.ts';

const watchers = new Set<{ sessionId: string }>();

function announce(): void {
  void act('desktop.watch', { sessionIds: [...new Set([...watchers].map(({ sessionId }) => sessionId))] });
}

/** Asks for the session's events and drafts until the returned function is called. Takes effect before any later call. */
export function watchSession(sessionId: string): () => void {
  const watcher = { sessionId };
  watchers.add(watcher);
  announce();
  return () => {
    watchers.delete(watcher);
    announce();
  };
}
