import { z } from 'zod';
import { processIdentitySchema } from '../../base/process-identity.ts';
import { entrySchema } from '../../workspace/git/trees.ts';

export const PORTS_EACH = 10;

const paths = z.array(z.string()).optional();

export const worktreeSchema = z.object({
  /** The id of its session, or of the landing that tries merges in it. */
  id: z.string(),
  project: z.string(),
  path: z.string(),
  /** The project's folder within it. */
  cwd: z.string(),
  /** The checkout that it was made from. */
  origin: z.string(),
  /** The commit that it was made from. Its branch goes with it only while it is at this commit. */
  start: z.string(),
  branch: z.string().optional(),
  port: z.int(),
  maker: processIdentitySchema.optional(),
  /** The files before the session's work. It has none while it is made or removed, and then holds nobody's work. */
  base: z.string().optional(),
  /** The set-up command that has run in it. */
  setup: z.string().optional(),
  /** The ignored files and folders that it was given, such as dependencies. */
  copied: paths,
  /** The submodules that were filled. */
  submodules: paths,
  /** Its folders that Python must import from, in place of those that an environment outside it names. */
  pythonPath: paths,
  /** Sentences on what it could not be given. */
  missing: z.array(z.string()).optional(),
  /** Files in which a landing left conflict markers. */
  unresolved: paths,
  /** Files that the person has committed to the branch. */
  committed: paths,
  /** Files that an agent made with a file tool. Those that git ignores cannot land, so they keep the worktree. */
  created: paths,
  /** Files that changed under a command such as `git reset --hard`. */
  reset: paths,
  /** The calls of such commands whose end was not seen, so that any file may have. */
  resetting: z.array(z.string()).optional(),
  /** New files that the checks wrote. They are nobody's work for as long as they stay like this. */
  output: z.array(z.tuple([z.string(), entrySchema])).optional(),
});

export type Worktree = z.infer<typeof worktreeSchema>;
export type ReadyWorktree = Worktree & { base: string };

export function isReady(worktree: Worktree | undefined): worktree is ReadyWorktree {
  return worktree?.base !== undefined;
}
