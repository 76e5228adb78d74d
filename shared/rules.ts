import { z } from 'zod';

/** A rule applies to a call when every field that it names matches. */
export const ruleSchema = z.strictObject({
  action: z.enum(['allow', 'ask', 'deny']),
  tool: z.string().min(1).optional().describe('A tool name; * matches any run of characters.'),
  path: z.string().min(1).optional().describe('A glob, relative to the project unless absolute.'),
  command: z.string().min(1).optional().describe('The first words of a command.'),
  agent: z.string().min(1).optional().describe('The agent that makes the call, or that `subagent` would start.'),
  host: z.string().min(1).optional().describe('A host name, for `web_fetch`.'),
});
export type Rule = z.infer<typeof ruleSchema>;
