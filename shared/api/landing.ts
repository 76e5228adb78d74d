import { z } from 'zod';
import type { LandingEntry, RewindFile, WorktreeUse } from '../landing.ts';
import { method } from './method.ts';

const session = z.object({ sessionId: z.string() });
/** A file as the person saw it. If it has changed since, the method refuses. */
export const seen = z.object({ path: z.string(), version: z.string() });
export const words = (what: string): z.ZodString => z.string().trim().min(1, `${what} cannot be empty.`).max(20_000);

export const landingMethods = {
  'checks.run': method(() => session).returns(),
  /** Runs the session's new tests on the code as it was before its changes. */
  'checks.prove': method(() => session).returns(),
  /** Stops the checks that the person started, and nothing else. */
  'checks.stop': method(() => session).returns(),
  /** Compares the files with those that were checked, which notices edits made outside Coppice. */
  'checks.verify': method(() => session).returns(),

  /** Lands isolated siblings in their parent's files, or isolated roots in the project's. */
  'worktrees.land': method(() =>
    z.object({ sessionIds: z.array(z.string()).min(1), unchecked: z.boolean().optional() }),
  ).returns<LandingEntry[]>(),
  /** Stops the landings that the person started of or into the session, and nothing else. */
  'worktrees.stopLanding': method(() => session).returns(),
  /** Removes the worktree with whatever is in it. Refuses while the session works. */
  'worktrees.discard': method(() => session).returns(),
  'worktrees.list': method(() => z.object({})).returns<WorktreeUse[]>(),
  /** Tells two colliding sessions of each other. */
  'worktrees.tellBoth': method(() => session.extend({ otherId: z.string() })).returns(),

  /** What it would take to put the files back as they were before the prompt at `index`. */
  'rewind.preview': method(() => session.extend({ index: z.int() })).returns<RewindFile[]>(),
  'rewind.apply': method(() => session.extend({ index: z.int(), files: z.array(seen) })).returns(),
  /** Takes back the latest rewind or revert. */
  'rewind.redo': method(() => session).returns(),

  /** Starts nothing: the goal is judged whenever the session has answered. */
  'goal.set': method(() =>
    session.extend({ text: words('A goal'), check: words('A check command').optional() }),
  ).returns(),
  'goal.pause': method(() => session).returns(),
  /** Reopens a paused or unmet goal, and sets the session to work. */
  'goal.resume': method(() => session).returns(),
  'goal.clear': method(() => session).returns(),
};
