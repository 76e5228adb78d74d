import { z } from 'zod';
import { budgetSchema } from '../settings.ts';
import { method } from './method.ts';

export const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const session = z.object({ sessionId: z.string() });

/** What another Coppice asks of this one about a root that works for it. Over ACP each is `_coppice/` and its name. */
export const workerMethods = {
  /** Which of these git objects the session's repository lacks. */
  'worker.lacks': method(() => session.extend({ objects: z.array(objectId) })).returns<{ objects: string[] }>(),
  /** A piece of a pack of objects. */
  'worker.receive': method(() => session.extend({ base64: z.base64(), last: z.boolean() })).returns(),
  /** Takes the files of its worktree `from` one tree to another. Without a worktree, makes one at the commit `start`. */
  'worker.put': method(() => session.extend({ start: objectId, from: objectId.optional(), tree: objectId })).returns(),
  /** Its worktree's files, if it has one, and how many pieces hold what is new in them `since` that tree. */
  'worker.look': method(() => session.extend({ since: objectId })).returns<{ tree?: string; pieces: number }>(),
  /** The next of those pieces. */
  'worker.send': method(() => session).returns<{ base64: string }>(),
  /** Removes its worktree. Unless it is `abandoned`, one with work that no tree holds is `kept`, for that reason. */
  'worker.release': method(() => session.extend({ abandoned: z.boolean().optional() })).returns<{ kept?: string }>(),
  /** Its tree may spend this much more. */
  'worker.allow': method(() => session.extend({ share: budgetSchema })).returns(),
};

export type WorkerMethod = keyof typeof workerMethods;
