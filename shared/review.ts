import type { Changes, ReviewFile } from './landing.ts';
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
  if (lander === 'agent' && root.holdLandings) return 'it is held for review.';
  return undefined;
}

/** A renamed file has its old path in `from`, and its patch is against the file that was there. */
export type ReviewedFile = ReviewFile & { from?: string };

/** One agent's share of the changes in one folder. */
export interface ReviewGroup {
  sessionId: string;
  /** The session whose folder holds the work. */
  holderId: string;
  /** `past` work landed, and has since been committed, reverted or landed further. It can only be read. */
  state: 'unlanded' | 'landed' | 'uncommitted' | 'past';
  files: ReviewedFile[];
  /** Why its files could not be read. */
  problem?: string;
}

export interface Review extends Omit<Changes, 'files'> {
  groups: ReviewGroup[];
}

export interface CommitDraft {
  /** Absent on a detached head. */
  branch?: string;
  /** A name for a new branch. */
  newBranch: string;
  files: ReviewedFile[];
  /** For one commit of it all. */
  message: string;
  /** In the order of their commits. */
  agents: { sessionId: string; message: string; paths: string[] }[];
}

export interface DevServer {
  command: string;
  state: 'stopped' | 'starting' | 'running';
  url?: string;
}
