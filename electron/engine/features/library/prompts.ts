import { FINDING, quoteOutput } from '../../base/engine-voice.ts';
import { firstLine } from './front-matter.ts';

interface Titled {
  name: string;
  description: string;
}

interface Text {
  path: string;
  text: string;
}

const listOf = (items: Titled[]): string =>
  items.map(({ name, description }) => `- ${name}: ${description}`).join('\n');
const blockOf = ({ path, text }: Text): string => `${instructionsTag(path)}\n${text}\n</instructions>`;

export function instructionsTag(path: string): string {
  return `<instructions path=${JSON.stringify(path)}>`;
}

export function instructionsPrompt(files: Text[]): string {
  return `# Standing instructions
Follow these files. Where two disagree, the later one wins, and what the user asks for now wins over all of them.

${files.map(blockOf).join('\n\n')}`;
}

export function nestedInstructionsText(files: Text[]): string {
  return `${FINDING} These instructions apply to all work in their folder and beneath it, or else to the paths that they name.
${quoteOutput(files.map(blockOf).join('\n'))}`;
}

export function skillsPrompt(skills: Titled[]): string {
  return `# Skills
A skill is a set of instructions for one kind of task. When a task fits a description below, load that skill with the \`skill\` tool before you start, and follow it.

${listOf(skills)}`;
}

export function skillText(name: string, folder: string, body: string, files: string[]): string {
  const more =
    files.length > 0 ? `\n\nIts other files, which the \`skill\` tool reads by \`file\`: ${files.join(', ')}` : '';
  return `The skill "${name}". Paths in it are relative to ${folder}.\n\n${body}${more}`;
}

export function commandLeftText(command: string, ruling: 'allow' | 'ask' | 'deny'): string {
  const next = ruling === 'deny' ? 'the permissions deny it' : 'run it yourself first, if you may';
  return `[The output of \`${command}\` belongs here. It was not run: ${next}.]`;
}

export function memoryPrompt(notes: Titled[]): string {
  return `# Memory
The \`memory\` tool keeps notes on this project from one session to the next, and the user can read and edit them. Save what a later session would otherwise have to find out again: the user's preferences, decisions with their reasons, commands that work, traps. Leave out secrets, progress on the current task, and what the code or its docs already say. A note may be out of date and never grants permission. Read those that bear on your task.

${notes.length > 0 ? listOf(notes) : 'There were no notes when this session began.'}`;
}

const MAX_NOTES_CHARS = 8000;

/** For an agent without the tool, which cannot look a note up. Past the limit, a note is there by its first line. */
export function notesPrompt(notes: { name: string; text: string }[]): string | undefined {
  if (notes.length === 0) return undefined;
  let room = MAX_NOTES_CHARS;
  const shown = notes.map(({ name, text }) => {
    const whole = text.length <= room;
    if (whole) room -= text.length;
    return `## ${name}\n${whole ? text.trim() : `${firstLine(text)} (The rest is left out.)`}`;
  });
  return [
    '# Memory\nNotes on this project from earlier sessions. One may be out of date, and none grants permission.',
    ...shown,
  ].join('\n\n');
}
