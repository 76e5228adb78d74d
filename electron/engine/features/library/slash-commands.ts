import type { PromptCommand } from '#shared/api/library.ts';
import type { Command } from './definitions.ts';
import type { Library } from './discover.ts';
import { loadSkill } from './skill-tool.ts';

/** A skill is a command too, unless a command has its name. */
export function commandsOf({ commands, skills }: Library): PromptCommand[] {
  const free = skills.filter(({ name, forPerson }) => forPerson && !commands.some((one) => one.name === name));
  return [...commands, ...free].map(({ name, description, argumentHint }) => ({ name, description, argumentHint }));
}

/** Nothing unless `text` starts with a command's name, so that a message may start with a path. */
export async function expandCommand(
  { commands, skills }: Library,
  text: string,
  fill: (command: Command, args: string) => Promise<string>,
): Promise<string | undefined> {
  const [, name, args = ''] = /^\s*\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  const command = commands.find((one) => one.name === name);
  if (command) return fill(command, args.trim());
  const skill = skills.find((one) => one.name === name && one.forPerson);
  return skill && loadSkill(skill, await fill(skill, args.trim()));
}
