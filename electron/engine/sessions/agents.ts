import type { Runner } from './run.ts';

export interface Agent {
  name: string;
  /** Tells a lead when to choose it. */
  description: string;
  /** Its part of the system prompt. */
  prompt: string;
  /** The only tools that it is offered and may run; a name can end in `*`. Without a list, all. */
  tools?: readonly string[];
  /** Tools that it is never offered and may not run, whatever `tools` says. */
  withheld?: readonly string[];
  model?: string;
  /** Without one, it is run by our own loop. */
  runner?: Runner;
  /** How many of its sessions may work at once, within the pool. */
  concurrency?: number;
}

export function mayUse({ tools = ['*'], withheld = [] }: Pick<Agent, 'tools' | 'withheld'>, name: string): boolean {
  const names = (entry: string): boolean =>
    entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : name === entry;
  return tools.some(names) && !withheld.some(names);
}
