import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { AgentChoices } from './agent-options.tsx';

interface Remembered {
  /** By project: the agent that new sessions get. An empty name is the built-in one. */
  agents: Record<string, string | undefined>;
  /** By agent. */
  choices: Record<string, AgentChoices | undefined>;
}

export const useRemembered = create(
  persist((): Remembered => ({ agents: {}, choices: {} }), { name: 'coppice.agents' }),
);

export function rememberAgent(project: string, agent: string): void {
  useRemembered.setState(({ agents }) => ({ agents: { ...agents, [project]: agent } }));
}

export function rememberChoices(agent: string, chosen: AgentChoices): void {
  useRemembered.setState(({ choices }) => ({ choices: { ...choices, [agent]: chosen } }));
}
