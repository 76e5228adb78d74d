import { z } from 'zod';

/** A rule applies to a call when every field that it names matches. */
export const ruleSchema = z.strictObject({
  action: z.enum(['allow', 'ask', 'deny']),
  tool: z.string().min(1).optional().describe('A tool name; * matches any run of characters.'),
  path: z.string().min(1).optional().describe('A glob, relative to the project unless absolute.'),
  command: z.string().min(1).optional().describe('The first words of a command; * is a wildcard.'),
  exact: z.boolean().optional().describe('The command matches only with no further words.'),
  agent: z.string().min(1).optional().describe('The agent that makes the call, or that `subagent` would start.'),
  host: z.string().min(1).optional().describe('A host name, for `web_fetch`.'),
  worktrees: z.boolean().optional().describe('Only for sessions that work in a worktree.'),
  tree: z.string().min(1).optional().describe('Only for the lead with this id and its subagents.'),
});
export type Rule = z.infer<typeof ruleSchema>;
