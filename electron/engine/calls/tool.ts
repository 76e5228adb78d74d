import type { z } from 'zod';
import type { CallKind, CallResult, FileDiff, Json } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { Core } from '../core.ts';
import type { Run } from '../sessions/run.ts';

/** What a call would touch. Paths are as the model gave them: absolute, or relative to the session's folder. */
export type Access =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; diff?: FileDiff }
  | { kind: 'command'; command: string }
  | { kind: 'fetch'; url: string }
  | { kind: 'agent'; name: string }
  /** A tool whose effects the engine cannot see, such as an MCP server's. */
  | { kind: 'opaque'; subject: string };

/** One call in progress. */
export interface Call {
  id: string;
  /** The id of the reply that made it. */
  replyId: string;
  tool: string;
  run: Run;
  core: Core;
  /** Checks access that turns up in mid-call, asking the person if need be. Throws a `Denial`. */
  authorize(access: Access[]): Promise<void>;
}

/** A call was refused by a rule or by the person. */
export class Denial extends Fault {}

/** The person refused a call, and said why or what to do instead. */
export class ExplainedDenial extends Denial {}

/** Text alone is a success. */
export type ToolOutput = string | CallResult;

/** A function is run inside the transaction that stores the result, so that its writes and the result are one. */
export type ToolReturn = ToolOutput | (() => ToolOutput);

/** A declaration. Validation, permission, output limits and error handling live in `call-runner.ts`. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** `read` and `search` calls may overlap with their neighbours; `delegate` calls of a reply all start together. */
  kind: CallKind;
  input: z.ZodType<Input>;
  /** Shown to the model in place of the schema derived from `input`. */
  parameters?: Record<string, Json>;
  /** Models that can send raw text do so, and it becomes the argument `field`. */
  freeform?: { field: string; description?: string; grammar?: string };
  /** Reads like "Editing src/app.ts". */
  label(input: Input): string;
  /** Throwing refuses the call before anybody is asked. Without this, only rules that name the tool apply. */
  access?(input: Input, call: Call): Access[] | Promise<Access[]>;
  /** Throw a `Fault` to fail. Must settle soon after `call.run.signal` aborts. */
  run(input: Input, call: Call): ToolReturn | Promise<ToolReturn>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
