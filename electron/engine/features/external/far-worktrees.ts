import { z } from 'zod';

/** A worktree on another machine, by the id of its session there. */
export const farWorktreeSchema = z.object({
  remoteId: z.string(),
  /** The name of the external agent. */
  worker: z.string(),
  sessionId: z.string(),
  /** The last files that it is known to have had, all of which are here too. */
  agreed: z.string().optional(),
  /** It holds work that cannot come here, so only a person removes it. */
  kept: z.boolean().optional(),
});
export type FarWorktree = z.infer<typeof farWorktreeSchema>;
