import { z } from 'zod';
import { type AgentOffer, MAX_ENTRANTS } from '../external.ts';
import type { LandingEntry } from '../landing.ts';
import { MAX_PROMPT_CHARS } from '../limits.ts';
import { externalAgentSchema, permissionModeSchema } from '../settings.ts';
import { method } from './method.ts';

export interface AgentGreeting {
  /** What the agent calls itself, with its version. */
  name: string;
  /** It can take up an earlier session, so follow-ups and resuming keep its memory. */
  reloads: boolean;
  /** It opens a session without asking for a sign-in. Whether its maker accepts the credentials shows at the first prompt. */
  signedIn: boolean;
  /** How it is paid for, in its own words. */
  account?: string;
  /** Its own ways to sign in. */
  methods: { id: string; name: string; description?: string }[];
}

export interface Installed {
  programs: string[];
  /** The major version of Node. */
  node?: number;
}

const signIn = z.object({ id: z.uuid(), methodId: z.string() });
export type SignIn = z.infer<typeof signIn>;

export const externalMethods = {
  /** Starts an agent that need not be saved yet, opens a session and ends it. Fails with what it printed. */
  'external.test': method(() => z.object({ agent: externalAgentSchema })).returns<AgentGreeting>(),
  /** Which of these programs are on the `PATH`. */
  'external.installed': method(() =>
    z.object({ names: z.array(z.string().regex(/^[\w-]+$/)).max(20) }),
  ).returns<Installed>(),
  /** What the agent last offered in the project. If it has never run there, it is started and asked. */
  'external.offer': method(() => z.object({ project: z.string(), agent: z.string() })).returns<AgentOffer>(),
  /** Replaces the session's choices among its agent's options. The mode changes at once, the rest at the next turn. */
  'external.choose': method(() =>
    z.object({ sessionId: z.string(), choices: z.record(z.string(), z.string()) }),
  ).returns(),
  /** Resolves when the person has signed in. A method that needs a terminal opens one, which `terminals.list` gives for `id`. */
  'external.signIn': method(() => signIn.extend({ agent: externalAgentSchema })).returns(),
  'external.stopSignIn': method(() => signIn.pick({ id: true })).returns(),
  /** Gives one prompt to several models or external agents, each a root in its own worktree with the same `contest` fact. */
  'contests.start': method(() =>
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
  'contests.pick': method(() =>
    z.object({ sessionId: z.string(), unchecked: z.boolean().optional() }),
  ).returns<LandingEntry>(),
};
