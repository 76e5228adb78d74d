import { Fault } from '#shared/errors.ts';
import type { AgentOffer } from '#shared/external.ts';
import type { Publish } from '#shared/push.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import type { Config } from '../../config/config.ts';
import { hideKeysOf } from '../../config/program-keys.ts';
import type { Agents } from '../../sessions/agents.ts';
import type { Agent, Run } from '../../sessions/run.ts';
import type { Feature, ServingFeature } from '../feature.ts';
import type { ProgramTerminals } from '../terminals/feature.ts';
import type { Connection } from './connection.ts';
import { farWorktreeSchema } from './far-worktrees.ts';
import { type Attempt, Groups, groupsOf, type Worker } from './groups.ts';
import { findInstalled } from './installed.ts';
import type { ProgramDeps } from './link.ts';
import type { MirrorDeps } from './mirror.ts';
import { Offers } from './offers.ts';
import type { PermitDeps } from './permit.ts';

interface Deps extends ProgramDeps, PermitDeps, Omit<MirrorDeps, 'farWorktrees'> {
  publish: Publish;
  config: Config;
  agents: Agents;
  terminals: ProgramTerminals;
  /** The features whose tools an external agent may call. */
  lenders: Feature[];
}

export interface ExternalDeps extends Deps, MirrorDeps {
  offers: Offers;
  /** The agents' processes, by session. */
  connections: Map<string, Connection>;
  disconnect(sessionId: string): Promise<void>;
}

async function attempt(deps: ExternalDeps, run: Run, worker: Worker): Promise<Attempt> {
  return (await import('./runner.ts')).runExternal(deps, run, worker);
}

function groupFor(deps: ExternalDeps, groups: Groups, name: string, workers: Worker[]): Agent {
  const widths = workers.map(({ settings }) => settings.concurrency ?? Infinity);
  return {
    name,
    description:
      'Coding agents on other machines, whichever has room. Needs a worktree, from which its work lands like any other.',
    prompt: '',
    remote: true,
    concurrency: widths.reduce((sum, width) => sum + width),
    runner: (run) => {
      const [first] = workers;
      if (first && run.session.external?.nested) return attempt(deps, run, first);
      return groups.run(run, workers, (worker) => attempt(deps, run, worker));
    },
  };
}

function agentFor(deps: ExternalDeps, name: string, settings: ExternalAgentSettings): Agent {
  const where = settings.cwd
    ? 'on another machine. With a worktree its work comes back, if it is a Coppice. Without, it works in its own copy of the project'
    : 'in this project';
  return {
    name,
    description: `A separate coding agent that works ${where}, with its own model and tools.`,
    prompt: '',
    remote: settings.cwd !== undefined,
    concurrency: settings.concurrency,
    runner: (run) => attempt(deps, run, { name, settings }),
  };
}

export function externalFeature(given: Deps): ServingFeature<'external'> {
  const { secrets, store, config, programs } = given;
  const [offers, connections] = [new Offers(given), new Map<string, Connection>()];
  const [groups, farWorktrees] = [new Groups(), store.table('far-worktrees', farWorktreeSchema)];
  const closed = new AbortController();
  const signIns = new Map<string, AbortController>();
  const deps: ExternalDeps = { ...given, offers, connections, disconnect, farWorktrees };
  secrets.addSource((project) => hideKeysOf(deps, Object.values(config.settings(project).externalAgents)));

  async function disconnect(sessionId: string): Promise<void> {
    const connection = connections.get(sessionId);
    await connection?.close();
    if (connections.get(sessionId) === connection) connections.delete(sessionId);
  }

  async function offerOf(whose: { project: string; agent: string }): Promise<AgentOffer> {
    const known = offers.of(whose);
    if (known) return known;
    const all = config.settings(whose.project);
    const settings = all.externalAgents[whose.agent] ?? groupsOf(all).get(whose.agent)?.[0]?.settings;
    if (!settings) throw new Fault(`There is no external agent "${whose.agent}".`, 'usage');
    const offer = await (await import('./probe.ts')).askOffer(deps, settings, closed.signal);
    if (!closed.signal.aborted && !offers.of(whose)) offers.note(whose, offer);
    return offer;
  }

  return {
    agents: (project) => {
      const settings = config.settings(project);
      return [
        ...Object.entries(settings.externalAgents).map(([name, own]) => agentFor(deps, name, own)),
        ...[...groupsOf(settings)].map(([name, workers]) => groupFor(deps, groups, name, workers)),
      ];
    },
    admit: ({ project, agent, isolation }) => {
      if (!isolation && groupsOf(config.settings(project)).has(agent))
        throw new Fault(`${agent} is a group of workers, so its sessions need a worktree of their own.`, 'usage');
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
