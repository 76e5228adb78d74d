import { z } from 'zod';
import { type Rule, ruleSchema } from '../rules.ts';
import { method } from './method.ts';

const sampleSchema = z.object({
  kind: z.enum(['command', 'read', 'write', 'fetch', 'agent', 'tool']),
  /** The command line, path, address or name. */
  text: z.string().trim().min(1).max(4000),
});
export type SampleCall = z.infer<typeof sampleSchema>;

export interface RuleTrial {
  action: Rule['action'];
  reason?: string;
  /** What would happen without the rule on trial. */
  without?: Rule['action'];
}

export const ruleMethods = {
  /** For each rule, why it can never match. Agents' names are checked only for a project. */
  'rules.problems': method(() => z.object({ project: z.string().optional(), rules: z.array(ruleSchema) })).returns<
    (string | null)[]
  >(),
  /** What a new lead in the project would be told of this call, with the rule `add` in place of `drop`. Nothing runs. */
  'rules.try': method(() =>
    z.object({ project: z.string(), sample: sampleSchema, add: ruleSchema.optional(), drop: ruleSchema.optional() }),
  ).returns<RuleTrial>(),
};
