import { z } from 'zod';
import type { Changes } from '../landing.ts';
import type { CommitDraft, DevServer, Review } from '../review.ts';
import { seen, words } from './landing.ts';
import { method } from './method.ts';

const session = z.object({ sessionId: z.string() });
/** With `from`, both halves of a rename. */
const file = seen.extend({ from: z.string().optional() });
const message = words('A commit message');
const commit = session.extend({ files: z.array(file), newBranch: words('A branch name').optional() });

export const reviewMethods = {
  /** What the session and the children that share its folder have changed, path by path. */
  'changes.list': method(() => session).returns<Changes>(),
  /** The work of the session and of everything below it, by agent, wherever that work is now. */
  'changes.review': method(() => session).returns<Review>(),
  'changes.view': method(() => session.extend({ file, viewed: z.boolean() })).returns(),
  /** Takes back the change to a file, or one hunk of it, counted from 0. With `agentId`, that agent's share of it. */
  'changes.revert': method(() =>
    session.extend({ file, hunk: z.int().nonnegative().optional(), agentId: z.string().optional() }),
  ).returns(),
  /** The event of the step that wrote most of a hunk, whose lines come with their signs. */
  'changes.origin': method(() => session.extend({ path: z.string(), lines: z.array(z.string()) })).returns<{
    sessionId: string;
    index: number;
  }>(),
  /** Keeps the agents of the session's tree from landing work, or lets them again. */
  'changes.hold': method(() => session.extend({ hold: z.boolean() })).returns(),
  /** Says how many comments on the session's work are unsent. Any keep it from landing. */
  'changes.unsent': method(() => session.extend({ comments: z.int().nonnegative() })).returns(),

  'changes.draft': method(() => session).returns<CommitDraft>(),
  /** Commits the session's changes to these files, and nothing else. */
  'changes.commit': method(() => commit.extend({ message })).returns<{
    branch: string;
    /** Absent if the branch held these changes already. */
    commit?: string;
  }>(),
  /** The same changes, as one commit for each agent that has a share in them. */
  'changes.commitEach': method(() => commit.extend({ messages: z.array(session.extend({ message })).min(1) })).returns<{
    branch: string;
    commits: string[];
  }>(),
  /** Where a pull request would be pushed, and the repository that a fork proposes to. Fails without `gh` or a remote. */
  'changes.destination': method(() => session.extend({ newBranch: z.string().optional() })).returns<{
    push: string;
    into?: string;
  }>(),
  /** Pushes the session's branch, and returns the address of its pull request. */
  'changes.pullRequest': method(() => session.extend({ title: words('A title'), body: z.string() })).returns<string>(),

  /** Opens the session's folder in the person's editor, or a file by its path in the checkout. */
  'editor.open': method(() =>
    session.extend({ path: z.string().optional(), line: z.int().positive().optional() }),
  ).returns(),

  /** Undefined unless the session has a worktree, and a command to serve it is known. */
  'servers.get': method(() => session).returns<DevServer | undefined>(),
  /** Starts the worktree's dev server unless it runs, and returns its address once it listens. */
  'servers.start': method(() => session).returns<string>(),
  'servers.stop': method(() => session).returns(),

  /** Has the model name the session when it first runs. */
  'titles.generate': method(() => session).returns(),
};
