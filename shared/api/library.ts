import { z } from 'zod';
import { method } from './method.ts';

export interface PromptCommand {
  name: string;
  description: string;
  argumentHint?: string;
}

export type LibraryKind = 'instructions' | 'agents' | 'skills' | 'commands' | 'other';

/** One file that was found. */
export interface LibraryEntry {
  name: string;
  description: string;
  path: string;
  scope: 'user' | 'project';
  /** `replaced` by another of the same name; `skipped` for the reason in `problems`. */
  state: 'active' | 'replaced' | 'skipped';
  /** Short lines such as "Tools: read_file". */
  facts: string[];
  problems: string[];
}

export interface Note {
  name: string;
  path: string;
  text: string;
  /** Why the file cannot be read. */
  problem?: string;
}

export const noteNameSchema = z
  .string()
  .regex(
    /^(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,63}$/iu,
    "A note's name has up to 64 letters, digits, spaces, dots and dashes, and starts with a letter or digit.",
  );

const inProject = z.object({ project: z.string() });

/** Instructions, skills, commands and memory. */
export const libraryMethods = {
  /** Markdown slash commands. The engine expands `/name arguments` when a message is sent. */
  'library.commands': method(() => inProject).returns<PromptCommand[]>(),
  'library.list': method(() => z.object({ project: z.string().optional() })).returns<
    Record<LibraryKind, LibraryEntry[]>
  >(),
  /** Saves it in the project, or else for all projects. Returns the file's path. Without `tools` it has all. */
  'library.createAgent': method(() =>
    z.object({
      project: z.string().optional(),
      name: z
        .string()
        .regex(
          /^(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z\d][a-z\d-]{0,63}$/,
          "An agent's name has up to 64 small letters, digits and dashes.",
        ),
      description: z.string().trim().min(1).max(1024),
      tools: z.array(z.string()).optional(),
      model: z.string().optional(),
      prompt: z.string().trim().min(1).max(50_000),
    }),
  ).returns<string>(),
  'memory.list': method(() => inProject).returns<Note[]>(),
  /** No `text` deletes the note. Fails unless it still reads `basedOn`, which a new note leaves out. */
  'memory.save': method(() =>
    inProject.extend({ name: noteNameSchema, text: z.string().optional(), basedOn: z.string().optional() }),
  ).returns(),
};
