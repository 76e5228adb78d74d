import { useCallback, useEffect, useState } from 'react';
import { entryAt } from '#shared/transcript.ts';
import { runKey } from '#shared/transcript-rows.ts';
import { clearReveal, useReveal } from '../state/view.ts';
import type { Feed } from './feed.ts';
import { setOpened, wholeKey } from './view-memory.ts';

/** The entry that a jump or a search led to. Each request makes a new one. */
export interface Mark {
  key: string;
  index: number;
  /** What to highlight in it. */
  text: string;
}

/** Loads, opens and marks the event at `index`. Without one, takes the mark away. */
export type MarkEvent = (index: number | undefined, text?: string) => Promise<void>;

export function useMark(sessionId: string, feed: Feed): [Mark | undefined, MarkEvent] {
  const [mark, setMark] = useState<Mark>();

  const markEvent = useCallback<MarkEvent>(
    async (index, text = '') => {
      if (index === undefined) return setMark(undefined);
      await feed.show(index);
      const entry = entryAt(feed.store.getState().entries, index, text);
      if (!entry) return;
      setOpened(sessionId, [entry.key, runKey(entry), wholeKey(entry.key)], true);
      setMark({ key: entry.key, index: entry.index, text });
    },
    [feed, sessionId],
  );

  const reveal = useReveal(sessionId);
  useEffect(() => {
    if (!reveal) return;
    clearReveal();
    void markEvent(reveal.index, reveal.text);
  }, [reveal, markEvent]);

  return [mark, markEvent];
}
