import type { z } from 'zod';
import type { CallKind, CallResult, FileDiff, Json } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { ConversationEvent, EventBody } from '#shared/events.ts';
import type { Answer, RequestBody } from '#shared/requests.ts';
import type { Rule } from '#shared/rules.ts';
import type { Session } from '#shared/session.ts';
import type { PermissionMode, Settings } from '#shared/settings.ts';
import type { Status } from '#shared/status.ts';
import type { ResolvedPath } from '../base/paths.ts';

/** What a call would touch. Paths are as the model gave them: absolute, or relative to the session's folder. */
export type Access =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; diff?: FileDiff }
  | {
      kind: 'command';
      command: string;
      /** Without it, the command runs in the session's folder. */
      cwd?: string;
      /** It will run in Coppice's sandbox. An external agent's commands never do. */
      confined?: boolean;
      /** Why the model wants it to run outside its session's sandbox. */
      outside?: string;
    }
  | { kind: 'fetch'; url: string }
  | { kind: 'agent'; name: string }
  /** A tool whose effects the engine cannot see, such as an MCP server's. */
  | {
      kind: 'opaque';
      subject: string;
      /** Allowing it says nothing of the tool's next call, so no rule is offered. */
      once?: true;
    };

/** The run that makes a call, as far as tools and hooks may use it. */
export interface Caller {
  /** Always the current summary. */
  readonly session: Session;
  /** The project's current settings. */
  readonly settings: Settings;
  /** The strictest mode from the root down to this session. */
  readonly mode: PermissionMode;
  /** Aborts on Stop. */
  readonly signal: AbortSignal;
  /** What the model's history is built from, in commit order: the last compaction, and all from its `keepFrom` on. */
  readonly conversation: readonly ConversationEvent[];

  /** How many subagents its latest reply has started. */
  spawned?: { replyId: string; count: number };

  /** Commits events of this session, as one transaction. */
  record(...events: EventBody[]): void;
  /** Says what the session is doing. Waiting for a slot, a person or children shows by itself. */
  show(status: Extract<Status, { kind: 'working' | 'retrying' }>): void;
  /** Notes a sign of life, which ends the silence that the tree shows. */
  pulse(): void;
  /** Shows the person a warning, unless this run has already shown one under this key. */
  warnOnce(key: string, text: string): void;

  /** Waits for the person, without a slot. No answer means that `lapse` aborted. Rejects on Stop and on Wrap up. */
  ask(request: RequestBody, options?: { callId?: string; lapse?: AbortSignal }): Promise<Answer | undefined>;
  /** Gives up the slot and shows `status` until `work` settles, then queues for a slot again. */
  standBy<Value>(status: Status, work: () => Promise<Value>): Promise<Value>;
  /** Throws on Stop, and waits while the tree is paused. Call it before each request and each call. */
  proceed(): Promise<void>;
}

/** One call in progress. */
export interface Call {
  id: string;
  /** The id of the reply that made it. */
  replyId: string;
  tool: string;
  /** Its arguments, validated. */
  input: unknown;
  run: Caller;
  /** Rules that hold for this call alone, beside the person's. */
  rules?: Rule[];

  /** Resolves a path as the model gave it. No path is the session's folder. */
  locate(path: string | null | undefined): ResolvedPath;
  /** For the files that a call comes across: what reading each real path would take. `granted` has been allowed. */
  readingRule(granted?: string): (real: string) => Rule['action'];
  /** Checks access that turns up in mid-call, asking the person if need be. Throws a `Denial`. */
  authorize(access: Access[]): Promise<void>;
}

/** A call was refused by a rule or by the person. */
export class Denial extends Fault {}

/** The person refused a call, and said why or what to do instead. */
export class ExplainedDenial extends Denial {}

export function refuseIfWrappingUp({ session }: Caller): void {
  if (session.wrappingUp) throw new Denial('Not run: the user has asked you to wrap up.');
}

/** Text alone is a success. */
export type ToolOutput = string | CallResult;

/** A function is run inside the transaction that stores the result, so that its writes and the result are one. */
export type ToolReturn = ToolOutput | (() => ToolOutput);

/** A declaration. Validation, permission, output limits and error handling live in `pipeline.ts`. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** `read` and `search` calls may overlap with their neighbours; `delegate` calls of a reply all start together. */
  kind: CallKind;
  input: z.ZodType<Input>;
  /** Shown to the model in place of the schema derived from `input`. */
  parameters?: object;
  /** Somebody else's own schema, of which `parameters` is a simpler form. Arguments are read by it. */
  foreignSchema?: Record<string, Json>;
  /** `unlisted` can be called, but is not sent to the model. `always` only leads to others, so no agent's list withholds it. */
  offered?: 'unlisted' | 'always';
  /** Models that can send raw text do so, and it becomes the argument `field`. */
  freeform?: { field: string; description?: string; grammar?: string };
  /** Other agents' names for each argument, in any spelling. Under `ignored` go those that change nothing. */
  aliases?: Record<string, readonly string[]>;
  /** Says that a call is really another tool's. It then runs as that one, with that one's rules. */
  redirect?(input: Input): { tool: string; args: Record<string, Json> } | undefined;
  /** Reads like "Editing src/app.ts". */
  label(input: Input): string;
  /** Throwing refuses the call before anybody is asked. Without this, only rules that name the tool apply. */
  access?(input: Input, call: Call): Access[] | Promise<Access[]>;
  /** `allowed` is what `access` returned. Throw a `Fault` to fail. Must settle soon after `call.run.signal` aborts. */
  run(input: Input, call: Call, allowed: Access[]): ToolReturn | Promise<ToolReturn>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
