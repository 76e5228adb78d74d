import { useRef } from 'react';
import type { Image } from '#shared/messages.ts';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useSessions } from '../state/sessions.ts';
import { changeDraft, getDraft } from './drafts.ts';

/** The text of an earlier prompt, where 0 is the latest. */
export type History = (back: number) => Promise<string | undefined>;

/** The list of prompts holds only the start of each. */
export async function promptAt(
  sessionId: string,
  index: number,
): Promise<{ text: string; images?: Image[] } | undefined> {
  const { events } = await call('transcript.page', { sessionId, around: index });
  const event = events.find((candidate) => candidate.index === index);
  return event?.type === 'message' && event.message.from !== 'child' ? event.message : undefined;
}

async function promptOf(sessionId: string, place: number): Promise<string | undefined> {
  const prompt = (await call('transcript.prompts', { sessionId })).at(place);
  return prompt && (await promptAt(sessionId, prompt.index))?.text;
}

export function sessionHistory(sessionId: string): History {
  return (back) => promptOf(sessionId, back);
}

/** The prompts that began the project's sessions. */
export function projectHistory(project: string): History {
  return async (back) => {
    const root = [...useSessions.getState().byId.values()]
      .filter((session) => session.project === project && !session.parentId && session.status.kind !== 'idle')
      .sort((a, b) => b.createdAt - a.createdAt)[back];
    return root && promptOf(root.id, -1);
  };
}

/**
 * Steps through `history` in an empty composer, and says whether it took the key. Once a recalled prompt has been
 * edited the arrows are the caret's again, so nothing that was typed is ever replaced.
 */
export function useRecall(draftKey: string, history: History): (by: 1 | -1) => boolean {
  const shown = useRef({ back: -1, text: '' });
  const steps = useRef<Promise<unknown>>(Promise.resolve());
  const untouched = (): boolean => ['', shown.current.text].includes(getDraft(draftKey).text);

  async function step(by: number): Promise<void> {
    if (!getDraft(draftKey).text && shown.current.text) shown.current = { back: -1, text: '' };
    const back = Math.max(-1, shown.current.back + by);
    const text = back < 0 ? '' : await history(back);
    if (text === undefined || !untouched()) return;
    shown.current = { back, text };
    changeDraft(draftKey, { text });
  }

  return (by) => {
    if (!untouched()) return false;
    steps.current = steps.current.then(() => attempt(() => step(by)));
    return true;
  };
}
