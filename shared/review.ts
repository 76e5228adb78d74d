import { plural } from './plural.ts';

/** What a session's summary says of the person's review. */
export interface ReviewFacts {
  /** On a root: no agent of the tree lands work, so that the person can review it first. */
  holdLandings?: boolean;
  /** How many comments on its work the person has written and not sent. */
  unsentComments?: number;
}

/** Why the session's work must not be landed now, to follow the words "Not landed:". */
export function whyHeld(session: ReviewFacts, root: ReviewFacts, lander: 'agent' | 'person'): string | undefined {
  if (session.unsentComments) return `it is held for ${plural(session.unsentComments, 'unsent review comment')}.`;
  if (lander === 'agent' && root.holdLandings) return 'it is held for review. The user will land it: do not try again.';
  return undefined;
}
