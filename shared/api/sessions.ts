import { z } from 'zod';
import type { SessionEvent } from '../events.ts';
import { MAX_IMAGE_BYTES, MAX_IMAGES, MAX_PROMPT_CHARS } from '../limits.ts';
import { type Image, imageTypes } from '../messages.ts';
import type { Draft } from '../push.ts';
import { answerSchema } from '../requests.ts';
import type { Session } from '../session.ts';
import { budgetSchema, effortSchema, type PermissionMode, permissionModeSchema, verbositySchema } from '../settings.ts';
import type { Pause } from '../status.ts';
import { method } from './method.ts';

/** Consecutive events of one session. A call and its result are never on different pages. */
export interface Page {
  events: SessionEvent[];
  /** Present when the page reaches the session's end and a reply is streaming. */
  draft?: Draft;
}

export interface PromptEntry {
  /** The index of the prompt's `message` event. */
  index: number;
  at: number;
  /** The start of its text. */
  text: string;
}

export interface AgentChoice {
  name: string;
  description: string;
  external: boolean;
  /** It is one of Coppice's own kinds of subagent. */
  builtIn: boolean;
}

/** Why a host with no window stops waiting for a tree. */
export type Settled =
  /** `commands` are the background commands that it gave up waiting for. */
  { kind: 'idle'; root: Session; commands: string[] } | { kind: 'paused'; pause: Pause };

const session = z.object({ sessionId: z.string() });

const image = z.object({
  mediaType: z.enum(imageTypes),
  base64: z
    .string()
    .max(Math.ceil(MAX_IMAGE_BYTES / 3) * 4, `An image can be at most ${MAX_IMAGE_BYTES / 2 ** 20} MB.`),
});

const text = z.string().max(MAX_PROMPT_CHARS, `A message can be at most ${MAX_PROMPT_CHARS} characters long.`);

export const sessionMethods = {
  /** Every session of every project, archived ones too. */
  'sessions.list': method(() => z.object({})).returns<Session[]>(),
  /** The session and then its descendants, in the order they were started. Empty if there is no such session. */
  'sessions.tree': method(() => session).returns<Session[]>(),
  /** The mode that applies, after the session's own choice, its ancestors' and the settings. */
  'sessions.mode': method(() => session).returns<PermissionMode>(),
  /** Undefined until the root's whole tree is idle, or paused for long. */
  'sessions.settled': method(() => session).returns<Settled | undefined>(),
  /** Makes an idle root. Its first message names it, unless `title` does. */
  'sessions.create': method(() =>
    z.object({
      project: z.string(),
      title: z.string().optional(),
      agent: z.string().optional(),
      model: z.string().optional(),
      effort: effortSchema.optional(),
      mode: permissionModeSchema.optional(),
      isolation: z.literal('worktree').optional(),
      holdLandings: z.boolean().optional(),
    }),
  ).returns<Session>(),
  /** Queues a message from the person, and starts the session if it is not running. */
  'sessions.send': method(() =>
    session.extend({
      text,
      images: z.array(image).max(MAX_IMAGES, `A message can have at most ${MAX_IMAGES} images.`).optional(),
    }),
  ).returns(),
  /** Sends to every active descendant, and returns how many there were. */
  'sessions.broadcast': method(() => session.extend({ text })).returns<number>(),
  /** Takes back a queued message, and returns its images. Undefined if it has been delivered already. */
  'sessions.withdraw': method(() => session.extend({ messageId: z.string() })).returns<Image[] | undefined>(),
  /** Tells the session to finish now with what it has. */
  'sessions.wrapUp': method(() => session).returns(),
  'sessions.stop': method(() => session.extend({ subtree: z.boolean() })).returns(),
  /** Stops the session and its descendants so that they can be resumed. */
  'sessions.interrupt': method(() => session).returns(),
  /** Starts a failed or stopped session again, or cuts short the wait before its next attempt. */
  'sessions.retry': method(() => session).returns(),
  /** Holds the session's whole tree. */
  'sessions.pause': method(() => session).returns(),
  /** Lifts the tree's pause and restarts all of its interrupted sessions. */
  'sessions.resume': method(() => session).returns(),
  /** `null` returns a choice to the settings' default. A budget goes to the root, and lifts a budget pause. */
  'sessions.update': method(() =>
    session.extend({
      title: z.string().trim().min(1, 'A title cannot be empty.').max(200).optional(),
      archived: z.boolean().optional(),
      dismissed: z.boolean().optional(),
      verbosity: verbositySchema.nullish(),
      model: z.string().min(1).nullish(),
      effort: effortSchema.nullish(),
      mode: permissionModeSchema.nullish(),
      budget: budgetSchema.nullish(),
    }),
  ).returns(),
  /** Stops and deletes the session with its descendants. */
  'sessions.delete': method(() => session).returns(),
  /** Makes a new root that holds the conversation before the prompt at `index`, and returns that prompt's text. */
  'sessions.fork': method(() => session.extend({ index: z.int() })).returns<{ session: Session; text: string }>(),
  /** Gives one answer to several requests at once. Those no longer waiting are skipped. */
  'requests.answer': method(() => z.object({ requestIds: z.array(z.string()), answer: answerSchema })).returns(),
  /** The page that ends just before `before`, starts just after `after` or holds `around`; else the last one. */
  'transcript.page': method(() =>
    session.extend({ before: z.int().optional(), after: z.int().optional(), around: z.int().optional() }),
  ).returns<Page>(),
  /** All that the person or the parent said to the session, newest first. */
  'transcript.prompts': method(() => session).returns<PromptEntry[]>(),
  /** All of the session's events at once. A window reads pages instead. */
  'transcript.events': method(() => session).returns<SessionEvent[]>(),
  /** The last thing that the session said, if that was an answer or the start of one. */
  'transcript.answer': method(() => session).returns<string>(),
  'agents.list': method(() => z.object({ project: z.string() })).returns<AgentChoice[]>(),
  'pool.state': method(() => z.object({ project: z.string().optional() })).returns<{ busy: number; width: number }>(),
};
