import { Fault } from '#shared/errors.ts';
import type { AgentOffer } from '#shared/external.ts';
import type { Publish } from '#shared/push.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import type { Config } from '../../config/config.ts';
import { hideKeysOf } from '../../config/program-keys.ts';
import type { Agents } from '../../sessions/agents.ts';
import type { Agent } from '../../sessions/run.ts';
import type { Feature, ServingFeature } from '../feature.ts';
import type { ProgramTerminals } from '../terminals/feature.ts';
import type { Connection } from './connection.ts';
import { findInstalled } from './installed.ts';
import type { ProgramDeps } from './link.ts';
import { Offers } from './offers.ts';
import type { PermitDeps } from './permit.ts';

interface Deps extends ProgramDeps, PermitDeps {
  publish: Publish;
  config: Config;
  agents: Agents;
  terminals: ProgramTerminals;
  /** The features whose tools an external agent may call. */
  lenders: Feature[];
}

export interface ExternalDeps extends Deps {
  offers: Offers;
  /** The agents' processes, by session. */
  connections: Map<string, Connection>;
  disconnect(sessionId: string): Promise<void>;
}

function agentFor(deps: ExternalDeps, name: string, settings: ExternalAgentSettings): Agent {
  const where = settings.cwd ? 'on another machine, in its own copy of the project' : 'in this project';
  return {
    name,
    description: `A separate coding agent that works ${where}, with its own model and tools.`,
    prompt: '',
    concurrency: settings.concurrency,
    runner: async (run) => (await import('./runner.ts')).runExternal(deps, run, settings),
  };
}

export function externalFeature(given: Deps): ServingFeature<'external'> {
  const { secrets, store, config, programs } = given;
  const [offers, connections] = [new Offers(given), new Map<string, Connection>()];
  const closed = new AbortController();
  const signIns = new Map<string, AbortController>();
  const deps: ExternalDeps = { ...given, offers, connections, disconnect };
  secrets.addSource((project) => hideKeysOf(deps, Object.values(config.settings(project).externalAgents)));

  async function disconnect(sessionId: string): Promise<void> {
    const connection = connections.get(sessionId);
    await connection?.close();
    if (connections.get(sessionId) === connection) connections.delete(sessionId);
  }

  async function offerOf(whose: { project: string; agent: string }): Promise<AgentOffer> {
    const known = offers.of(whose);
    if (known) return known;
    const settings = config.settings(whose.project).externalAgents[whose.agent];
    if (!settings) throw new Fault(`There is no external agent "${whose.agent}".`, 'usage');
    const offer = await (await import('./probe.ts')).askOffer(deps, settings, closed.signal);
    if (!closed.signal.aborted && !offers.of(whose)) offers.note(whose, offer);
    return offer;
  }

  return {
    agents: (project) =>
      Object.entries(config.settings(project).externalAgents).map(([name, settings]) => agentFor(deps, name, settings)),
    admit: ({ project, agent, isolation }) => {
      if (isolation && config.settings(project).externalAgents[agent]?.cwd) {
        throw new Fault(
          `${agent} runs on another machine, so it cannot have a worktree here. Ask it to push a branch.`,
          'usage',
        );
      }
    },
    running: ({ id }) => connections.get(id)?.link.background.map((name) => secrets.redact(name)) ?? [],
    reportNotes: ({ external }) => external?.ended?.map((name) => `Ended with its process, unfinished: ${name}`) ?? [],
    onStop: ({ id }) => disconnect(id),
    close: async () => {
      closed.abort();
      await Promise.all([...connections.keys()].map(disconnect));
    },

    handlers: {
      'external.test': async ({ agent }) => (await import('./probe.ts')).greet(deps, agent, closed.signal),
      'external.installed': ({ names }) => findInstalled(programs, names),
      'external.offer': offerOf,
      'external.choose': ({ sessionId, choices }) => {
        const { external } = store.get(sessionId);
        if (!external || external.nested) throw new Fault('This session has no options of its own.', 'usage');
        store.set(sessionId, { key: 'external', value: { ...external, choices } });
      },
      'external.signIn': async ({ agent, ...order }) => {
        const stop = new AbortController();
        signIns.set(order.id, stop);
        const { signIn } = await import('./sign-in.ts');
        await signIn(deps, agent, order, AbortSignal.any([stop.signal, closed.signal])).finally(() =>
          signIns.delete(order.id),
        );
      },
      'external.stopSignIn': ({ id }) => signIns.get(id)?.abort(),
    },
  };
}
