export const TOOL_SETS = {
  read: { label: 'Read only', tools: ['Read', 'Grep', 'Glob', 'LS'] },
  git: {
    label: 'Read, and look at git',
    tools: [
      'Read',
      'Grep',
      'Glob',
      'LS',
      'Bash(git diff:*)',
      'Bash(git log:*)',
      'Bash(git show:*)',
      'Bash(git status:*)',
    ],
  },
  edit: { label: 'Read and edit', tools: ['Read', 'Grep', 'Glob', 'LS', 'Write', 'Edit', 'patch'] },
  run: {
    label: 'Read, edit and run commands',
    tools: ['Read', 'Grep', 'Glob', 'LS', 'Write', 'Edit', 'patch', 'Bash'],
  },
  all: { label: 'All, with subagents and MCP', tools: undefined },
};

export type ToolSet = keyof typeof TOOL_SETS;
export type TemplateName = keyof typeof TEMPLATES;

export interface AgentDraft {
  name: string;
  description: string;
  tools: ToolSet;
  prompt: string;
}

export const TEMPLATES = {
  Reviewer: {
    name: 'reviewer',
    description: 'Reviews a change for bugs. Use it after any larger change.',
    tools: 'git',
    prompt: `You review a change, and edit nothing.

Read the diff, then the code around it and its callers. Look for wrong results, lost data, unhandled failures and tests that cannot fail.

Report each finding with its path, its line and an input that shows it, the worst first. If you find nothing, say what you checked.`,
  },
  'Test writer': {
    name: 'test-writer',
    description: 'Writes tests for existing code. Use it when behaviour is not covered.',
    tools: 'run',
    prompt: `You write tests, and leave the code under test as it is.

Follow the project's existing tests. Cover what the code promises, its edges and its failures. Run what you write.

Report the tests that you added, and each bug that they found.`,
  },
  Debugger: {
    name: 'debugger',
    description: 'Finds and fixes the cause of a failure. Give it the error and how to get it.',
    tools: 'run',
    prompt: `You find the cause of one failure, and fix it.

Reproduce it first. Test one guess at a time. Fix the cause with the smallest change, and add a test that failed before.

Report the cause, the fix and how you saw it work.`,
  },
  Blank: { name: '', description: '', tools: 'all', prompt: '' },
} satisfies Record<string, AgentDraft>;
