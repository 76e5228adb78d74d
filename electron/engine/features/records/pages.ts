import type { Page, PromptEntry } from '#shared/api/sessions.ts';
import { savedDrafts } from '../../sessions/draft.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';

const PAGE_EVENTS = 300;
const PROMPT_CHARS = 300;

/** Calls are all answered before the next message or reply, so a page that starts and ends at one splits no call from its result. */
const BOUNDARIES: ('message' | 'reply')[] = ['message', 'reply'];

export interface PageDeps {
  store: Store;
  sessions: Pick<Sessions, 'runOf'>;
}

export function pageOf(
  { store, sessions }: PageDeps,
  sessionId: string,
  at: { before?: number; after?: number; around?: number },
): Page {
  const { eventCount } = store.get(sessionId);
  const back = (index: number): number => store.log.last(sessionId, BOUNDARIES, index)?.index ?? 0;
  const forward = (index: number): number => store.log.first(sessionId, BOUNDARIES, index)?.index ?? eventCount;
  const bounds = (): [number, number] => {
    if (at.after !== undefined) return [at.after + 1, forward(at.after + 1 + PAGE_EVENTS)];
    if (at.around !== undefined) return [back(at.around - PAGE_EVENTS / 2), forward(at.around + PAGE_EVENTS / 2)];
    const end = at.before ?? eventCount;
    return [back(end - PAGE_EVENTS), end];
  };
  const [from, to] = bounds();
  const events = store.log.range(sessionId, from, to);
  if (to < eventCount) return { events };
  const run = sessions.runOf(sessionId);
  const draft = run ? run.draft.current : savedDrafts(store).get(sessionId);
  return { events, draft: draft && { ...draft } };
}

export function promptsOf(store: Store, sessionId: string): PromptEntry[] {
  return store
    .events(sessionId, 'message')
    .flatMap(({ index, at, message }) =>
      message.from === 'person' || message.from === 'parent'
        ? [{ index, at, text: message.text.slice(0, PROMPT_CHARS) }]
        : [],
    )
    .reverse();
}
