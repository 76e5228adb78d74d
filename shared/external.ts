import { z } from 'zod';
import type { Usage } from './usage.ts';

/** Marks a session as an external agent's, and ties it to its counterpart there. */
export interface ExternalLink {
  /** Missing until the agent has first started. */
  remoteSessionId?: string;
  /** The working folder on another machine, for an agent that runs there. */
  remoteFolder?: string;
  /** The running total that the agent last gave for that session. */
  reportedUsd?: number;
  /** The same, in full, from another Coppice. Such a one keeps within its share of the budget. */
  reportedUsage?: Usage;
  /** For a session of a group: the external agent that holds it. */
  worker?: string;
  /** It is one of the agent's own subagents, which works inside its parent's process. */
  nested?: true;
  /** What the person has chosen among the agent's options, by their ids. */
  choices?: Record<string, string>;
  /** The name of the model that it last worked with. */
  model?: string;
  /** The subscription that pays for it, so that its tokens have no price. */
  plan?: string;
  /** What it does without asking, where no rule can stop it. */
  limits?: string;
  /** Its background work that was ended at the end of its last run. */
  ended?: string[];
}

export const agentOptionSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** ACP's `model`, `thought_level` or `mode`, or a word of the agent's own. */
  category: z.string().optional(),
  current: z.string(),
  values: z.array(z.object({ value: z.string(), label: z.string(), description: z.string().optional() })),
});
export type AgentOption = z.infer<typeof agentOptionSchema>;

/** What an external agent lets the person choose and type. */
export const agentOfferSchema = z.object({
  options: z.array(agentOptionSchema),
  commands: z.array(z.object({ name: z.string(), description: z.string(), argumentHint: z.string().optional() })),
});
export type AgentOffer = z.infer<typeof agentOfferSchema>;

/** The id of the option that holds an agent's own permission mode. */
export const MODE_OPTION = 'mode';

export const MAX_ENTRANTS = 6;

/** In an agent's capabilities, under `_meta`: it takes a further prompt in mid-turn, and ends both prompts together. */
export const STEERING = 'coppice/steering';

/**
 * In the capabilities of both sides, under `_meta`: this is a Coppice, which speaks the `worker` methods. In `session/new`,
 * it says whether the session is to have a worktree.
 */
export const WORKER = 'coppice/worker';
export const WORKER_PREFIX = '_coppice/';
/** In a `usage_update`, under `_meta`: all that the session has spent. */
export const EXACT_USAGE = 'coppice/usage';
/** The error with which a prompt ends when its tree has reached its budget. */
export const SHARE_SPENT = -32050;
