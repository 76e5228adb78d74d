import { z } from 'zod';
import type { CheckRun } from '../landing.ts';
import { method } from './method.ts';

/** Commands for a project, as its own files suggest them. */
export interface Proposal {
  checks: string[];
  setup?: string;
  /** The files that they were read from. */
  from: string[];
}

/** How accepted commands did on the person's files. */
export type ChecksTrial =
  | { kind: 'running'; activity: string }
  | { kind: 'passed' }
  /** They fail in the person's own folder. If they ran `confined`, the sandbox may be why. */
  | { kind: 'failed'; failure: CheckRun; confined: boolean }
  | { kind: 'setup-failed'; failure: CheckRun; confined: boolean }
  /** They pass in the person's folder, and fail in a worktree, which has none of the `ignored` files. */
  | { kind: 'failed-in-worktree'; failure: CheckRun; ignored: string[]; missing: string[] }
  | { kind: 'not-tried'; why: string };

export interface ProposalView {
  proposal: Proposal;
  /** Checks have been missed, there are some to propose, and the person has not declined. */
  offered: boolean;
  trial?: ChecksTrial;
}

/** Landed work has changed which packages the project needs, and the person's folder has yet to get them. */
export interface DueInstall {
  files: string[];
  command: string;
  running: boolean;
  failure?: CheckRun;
}

const ofSession = z.object({ sessionId: z.string() });
const inProject = z.object({ project: z.string() });
const command = z.string().trim().min(1, 'A command cannot be empty.').max(4000);

export const proposalMethods = {
  'proposals.get': method(() => inProject).returns<ProposalView>(),
  /** Stores the commands for this person, or in the project's settings if `shared`, and starts to try them. */
  'proposals.accept': method(() =>
    z.object({
      sessionId: z.string(),
      checks: z.array(command).min(1, 'Name at least one check.').max(50),
      setup: command.optional(),
      shared: z.boolean().optional(),
    }),
  ).returns(),
  /** Starts to try the commands that apply now. */
  'proposals.try': method(() => ofSession).returns(),
  /** Declines the offer, or stops the trial and puts its result away. Accepted commands stay. */
  'proposals.dismiss': method(() => inProject).returns(),
  /** Drops the commands that are stored for this person. */
  'proposals.forget': method(() => inProject).returns(),
  'proposals.dueInstall': method(() => ofSession).returns<DueInstall | null>(),
  /** Runs the install that is due, and returns when it has ended. */
  'proposals.install': method(() => ofSession).returns(),
  /** Stops the install if it runs, and otherwise takes the offer away. */
  'proposals.dismissInstall': method(() => ofSession).returns(),
};
