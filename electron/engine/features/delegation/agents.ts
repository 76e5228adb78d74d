import type { Agent } from '../../sessions/run.ts';
import { EXPLORER_PROMPT, GENERAL_PROMPT, LEAD_PROMPT, PLANNER_PROMPT } from './prompts.ts';

const READ_TOOLS = ['read_file', 'list_files', 'search_code', 'directory_tree'];

export const LEAD: Agent = { name: 'lead', description: 'Works on your request, and delegates.', prompt: LEAD_PROMPT };

export const SUBAGENTS: Agent[] = [
  {
    name: 'explorer',
    description: 'Answers a question about the code, with path:line findings. Read-only.',
    prompt: EXPLORER_PROMPT,
    tools: READ_TOOLS,
  },
  {
    name: 'planner',
    description: 'Works out how to make a change: a summary, ordered steps that name real files, and risks. Read-only.',
    prompt: PLANNER_PROMPT,
    tools: READ_TOOLS,
  },
  {
    name: 'general',
    description: 'Does a self-contained piece of work with all of your tools, and reports how it was checked.',
    prompt: GENERAL_PROMPT,
  },
];
