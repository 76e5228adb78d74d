import { z } from 'zod';
import { method } from './method.ts';

export interface PromptCommand {
  name: string;
  description: string;
  argumentHint?: string;
}

/** Instructions, skills, commands and memory. */
export const libraryMethods = {
  /** Markdown slash commands. The engine expands `/name arguments` when a message is sent. */
  'library.commands': method(z.object({ project: z.string() })).returns<PromptCommand[]>(),
};
