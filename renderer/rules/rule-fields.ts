import type { Rule } from '#shared/rules.ts';

/** What a rule can match on, the most telling first. */
export const FIELDS = [
  { key: 'command', label: 'Command starts with', example: 'npm test' },
  { key: 'path', label: 'Path', example: 'src/**' },
  { key: 'host', label: 'Host', example: 'example.com' },
  { key: 'tool', label: 'Tool', example: 'write_file' },
  { key: 'agent', label: 'Agent', example: 'general' },
] as const;

/** The rule as it is stored: without blanks, and with whatever else narrows it. */
export function tidyRule(draft: Rule): Rule {
  const rule = { ...draft, worktrees: draft.worktrees || undefined };
  for (const { key } of FIELDS) rule[key] = draft[key]?.trim() || undefined;
  return JSON.parse(JSON.stringify(rule));
}

/** A rule that names nothing would match every call. */
export function namesSomething(rule: Rule): boolean {
  return FIELDS.some(({ key }) => rule[key]?.trim());
}
