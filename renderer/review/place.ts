// Where the person is in each review. It outlasts the panel, which is drawn anew for each session and for the wide view.
import { create } from 'zustand';
import type { ReviewGroup } from '#shared/review.ts';
import type { Hunk } from '../code/patch.ts';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { focusedSessionId, openSession, useView } from '../state/view.ts';

export interface DiffListHandle {
  /** Opens a group, or a file in it, and scrolls there. */
  show(group: ReviewGroup, path?: string): void;
  /** Goes to the next or previous agent. With only one, to its next or previous file. */
  step(by: 1 | -1): void;
}

interface Place {
  /** By the key of a group or file. */
  folds: ReadonlyMap<string, boolean | undefined>;
  /** While a hunk's step is on screen, the panel stays on the review that it was opened from. */
  detour?: { shownId: string; reviewId: string };
}

export const usePlace = create<Place>(() => ({ folds: new Map() }));

/** By session: the key of the item at the top of its review. */
export const topItems = new Map<string, string>();

/** Only one review is on screen at a time. */
export const shownList: { current: DiffListHandle | null } = { current: null };

export function stepReview(by: 1 | -1): void {
  shownList.current?.step(by);
}

/** Without `open`, the viewed mark decides again. */
export function fold(key: string, open?: boolean): void {
  usePlace.setState(({ folds }) => ({ folds: new Map(folds).set(key, open) }));
}

const MAX_LINES = 400;
const SIGNS = { added: '+', removed: '-', context: ' ' };

export function openStep(reviewId: string, { sessionId }: ReviewGroup, path: string, hunk: Hunk): Promise<boolean> {
  const lines = hunk.lines.slice(0, MAX_LINES).map(({ kind, text }) => `${SIGNS[kind]}${text}`);
  return attempt(async () => {
    const step = await call('changes.origin', { sessionId, path, lines });
    openSession(step.sessionId, { index: step.index });
    usePlace.setState({ detour: { shownId: step.sessionId, reviewId } });
  });
}

useView.subscribe((view) => {
  const { detour } = usePlace.getState();
  if (detour && detour.shownId !== focusedSessionId(view)) usePlace.setState({ detour: undefined });
});
