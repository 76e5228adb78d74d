import { z } from 'zod';
import type { FileDiff } from './calls.ts';
import { type Rule, ruleSchema } from './rules.ts';
import { type PermissionMode, permissionModeSchema } from './settings.ts';

export const planSchema = z.object({ summary: z.string(), steps: z.array(z.string()), risks: z.array(z.string()) });
export type Plan = z.infer<typeof planSchema> & {
  /** How far each step has got, where an external agent ticks them off. */
  progress?: ('pending' | 'in_progress' | 'completed')[];
};

export interface Approval {
  kind: 'approval';
  tool: string;
  /** Completes "Wants to …": `run`, `edit`, `read`, `fetch`. */
  verb: string;
  /** The whole command, path or address. */
  subject: string;
  /** Why this needs approval. */
  reason: string;
  diffs?: FileDiff[];
  /** Offered as "Always allow `label`". */
  always?: { label: string; rules: Rule[] };
}

export type RequestBody =
  | Approval
  | { kind: 'question'; question: string; options: string[] }
  /** `workIn` is the mode on offer to a tree that is in the mode `plan`. */
  | { kind: 'plan'; plan: Plan; workIn?: PermissionMode };

/** Something that a session cannot go on without. Each waits under its own id, so none can replace another. */
export type PersonRequest = RequestBody & { id: string; at: number; callId?: string };

export const answerSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('allow'),
    always: z.boolean().optional(),
    /** With `always`: stored in place of the rules on offer. */
    rules: z.array(ruleSchema).optional(),
    /** With `always`: the rules hold only in the tree that asked. */
    thisTree: z.boolean().optional(),
  }),
  /** Refuses an approval, declines a question or sends a plan back. */
  z.object({ kind: z.literal('deny'), reason: z.string().optional() }),
  z.object({ kind: z.literal('reply'), text: z.string() }),
  /** With a `mode`, a tree that is in the mode `plan` goes on in that one. */
  z.object({
    kind: z.literal('accept'),
    plan: planSchema,
    mode: permissionModeSchema.optional(),
    /** The person has queued its steps as tasks. */
    queued: z.boolean().optional(),
  }),
]);
export type Answer = z.infer<typeof answerSchema>;
