// Checks and set-up commands that come from the person need no trust, wherever they are stored.
import { z } from 'zod';
import type { Grant } from '#shared/api/settings.ts';
import { type JsonPath, pathText } from '#shared/json.ts';
import type { Settings } from '#shared/settings.ts';

export const ownCommandsSchema = z.object({
  /** What they chose for themselves. It applies over both settings files. */
  own: z.object({ checks: z.array(z.string()).optional(), setup: z.string().optional() }).optional(),
  /** What they wrote into the project's file through Coppice. */
  typed: z.array(z.string()).optional(),
});
type OwnCommands = z.infer<typeof ownCommandsSchema>;

const FIELDS = new Map<string, 'checks' | 'setup'>([
  ['checks', 'checks'],
  ['worktrees.setup', 'setup'],
]);

export function needsTrust({ path, subject }: Grant, { typed }: OwnCommands): boolean {
  return !(FIELDS.has(pathText(path)) && typed?.includes(subject));
}

export function withOwnCommands(settings: Settings, { own }: OwnCommands): Settings {
  const { checks = settings.checks, setup } = own ?? {};
  return { ...settings, checks, worktrees: { ...settings.worktrees, ...(setup ? { setup } : {}) } };
}

/** Once the person has changed a key of the project's file. A line that was there before is still a stranger's. */
export function afterTyping(
  { own, typed = [] }: OwnCommands,
  path: JsonPath,
  before: unknown,
  after: unknown,
): OwnCommands {
  const field = FIELDS.get(pathText(path));
  if (!field) return {};
  const linesOf = (value: unknown): string[] => [value ?? []].flat().map((line) => String(line).trim());
  const added = linesOf(after).filter((line) => !linesOf(before).includes(line));
  return { own: own && { ...own, [field]: undefined }, typed: [...new Set([...typed, ...added])] };
}
