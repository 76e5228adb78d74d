import { Fault } from '#shared/errors.ts';
import type { Hooks } from '../base/hooks.ts';
import type { SessionHooks } from './hooks.ts';
import type { Agent } from './run.ts';

/** The agents of each project: the built-in ones, and those that features add. */
export class Agents {
  readonly lead: Agent;
  readonly #builtIn: Agent[];
  readonly #hooks: Hooks<SessionHooks>;

  constructor(hooks: Hooks<SessionHooks>, lead: Agent, builtIn: Agent[]) {
    this.#hooks = hooks;
    this.lead = lead;
    this.#builtIn = builtIn;
  }

  /** Those that can be started as subagents. Built-in names cannot be taken over, so an explorer is always read-only. */
  async list(project: string): Promise<Agent[]> {
    const added = await this.#hooks.before((feature) => feature.agents?.(project));
    const byName = new Map(added.flat().map((agent) => [agent.name, agent]));
    for (const { name } of [this.lead, ...this.#builtIn]) byName.delete(name);
    return [...this.#builtIn, ...byName.values()];
  }

  isBuiltIn(name: string): boolean {
    return this.#builtIn.some((agent) => agent.name === name);
  }

  async find(project: string, name: string): Promise<Agent> {
    const agents = await this.list(project);
    const agent = agents.find((candidate) => candidate.name === name);
    if (agent) return agent;
    throw new Fault(
      `There is no agent "${name}". The agents are: ${agents.map((one) => one.name).join(', ')}.`,
      'usage',
    );
  }

  async of({ project, agent }: { project: string; agent: string }): Promise<Agent> {
    return agent === this.lead.name ? this.lead : this.find(project, agent);
  }
}

export function mayUse({ tools = ['*'], withheld = [] }: Pick<Agent, 'tools' | 'withheld'>, name: string): boolean {
  const names = (entry: string): boolean =>
    entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : name === entry;
  return tools.some(names) && !withheld.some(names);
}
