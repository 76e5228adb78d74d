import { z } from 'zod';
import { MAX_ENTRANTS } from '../external.ts';
import type { LandingEntry } from '../landing.ts';
import { MAX_PROMPT_CHARS } from '../limits.ts';
import { externalAgentSchema, permissionModeSchema } from '../settings.ts';
import { method } from './method.ts';

export interface AgentGreeting {
  /** What the agent calls itself, with its version. */
  name: string;
  /** It can take up an earlier session, so follow-ups and resuming keep its memory. */
  reloads: boolean;
}

export const externalMethods = {
  /** Starts an agent that need not be saved yet, shakes hands and ends it. Fails with what it printed. */
  'external.test': method(z.object({ agent: externalAgentSchema })).returns<AgentGreeting>(),
  /** Gives one prompt to several models or external agents, each a root in its own worktree with the same `contest` fact. */
  'contests.start': method(
    z.object({
      project: z.string(),
      text: z.string().trim().min(1, 'The message is empty.').max(MAX_PROMPT_CHARS),
      mode: permissionModeSchema.optional(),
      entrants: z
        .array(z.object({ agent: z.string().optional(), model: z.string().optional() }))
        .min(2, 'Choose at least two.')
        .max(MAX_ENTRANTS, `Choose at most ${MAX_ENTRANTS}.`),
    }),
  ).returns<{ contest: string; sessionIds: string[] }>(),
  /** Lands this entrant. Only if it does land are the others stopped, discarded and archived. */
  'contests.pick': method(z.object({ sessionId: z.string() })).returns<LandingEntry>(),
};
