import type { PromptCommand } from '#shared/api/library.ts';
import type { Library } from './discover.ts';
import { loadSkill } from './skill-tool.ts';

const PLACEHOLDER = /\$ARGUMENTS\b|\$([1-9])(?![.,]?\d)/g;

/** A skill is a command too, unless a command has its name. */
export function commandsOf({ commands, skills }: Library): PromptCommand[] {
  const free = skills.filter(({ name, forPerson }) => forPerson && !commands.some((one) => one.name === name));
  return [...commands, ...free].map(({ name, description, argumentHint }) => ({ name, description, argumentHint }));
}

/** Nothing unless `text` starts with a command's name, so that a message may start with a path. */
export function expandCommand({ commands, skills }: Library, text: string): string | undefined {
  const [, name, args = ''] = /^\s*\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  const command = commands.find((one) => one.name === name);
  if (command) return fillTemplate(command.template, args.trim());
  const skill = skills.find((one) => one.name === name && one.forPerson);
  return skill && loadSkill(skill, fillTemplate(skill.template, args.trim()));
}

/** Words that no placeholder takes are added at the end, so that nothing the person typed is lost. */
function fillTemplate(template: string, args: string): string {
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'(?!\S)|\S+/g)].map((word) => word[1] ?? word[2] ?? word[0]);
  const unused = new Set(words.keys());
  const filled = template.replace(PLACEHOLDER, (_placeholder, position: string | undefined) => {
    if (position === undefined) unused.clear();
    else unused.delete(Number(position) - 1);
    return position === undefined ? args : (words[Number(position) - 1] ?? '');
  });
  if (unused.size === 0) return filled;
  return `${filled}\n\n${unused.size === words.length ? args : [...unused].map((index) => words[index]).join(' ')}`;
}
