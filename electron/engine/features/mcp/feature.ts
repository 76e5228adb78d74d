import { setTimeout as delay } from 'node:timers/promises';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Tool } from '../../calls/tool.ts';
import { mayUse } from '../../sessions/agents.ts';
import type { Run } from '../../sessions/run.ts';
import type { ServingFeature } from '../feature.ts';
import type { Account } from './account.ts';
import { withLookup } from './lookup-tools.ts';
import { instructionsPrompt, nameOf } from './prompts.ts';
import { resourceTools } from './resource-tools.ts';
import { type Server, untilAborted } from './server.ts';
import { serverTools } from './server-tools.ts';
import { findServer, Servers, type ServersDeps } from './servers.ts';
import { expandPrompt, slashCommands } from './slash-commands.ts';
import { watchTools } from './watch-tools.ts';
import { type WatchDeps, Watches } from './watches.ts';

/** A remote server that has failed before may well hang again, so it holds up a run only this long. */
const RETRY_WAIT_MS = 2000;

async function startAll(servers: Server[], run: Run | undefined): Promise<void> {
  const starts = servers.map((server) =>
    server.hasFailed ? Promise.race([server.start(), delay(RETRY_WAIT_MS, undefined, { ref: false })]) : server.start(),
  );
  const starting = servers.filter(({ state }) => state.kind === 'starting').map(({ name }) => name);
  if (starting.length > 0) run?.show({ kind: 'working', phase: 'tool', activity: `Starting ${starting.join(', ')}` });
  await untilAborted(Promise.all(starts), run?.signal);
}

export function mcpFeature(deps: ServersDeps & WatchDeps): ServingFeature<'mcp'> {
  const servers = new Servers(deps);
  const watches = new Watches(deps, servers);
  /** What each tree has been told, so that no warning comes with every run. */
  const warned = new Map<string, string[]>();

  const warn = (session: Session, warnings: string[]): void => {
    const told = warned.get(session.treeId) ?? [];
    warned.set(session.treeId, warnings);
    for (const text of warnings) {
      if (!told.includes(text)) deps.store.append(session.id, { type: 'notice', level: 'warning', text });
    }
  };
  const named = ({ project, name }: { project?: string; name: string }): Server =>
    findServer(servers.ofProject(project).servers, name);
  const accountOf = async (server: Server): Promise<Account> => {
    await server.start();
    if (!server.account) throw new Fault(`"${server.name}" has no sign-in. ${server.trouble() ?? ''}`.trim(), 'usage');
    return server.account;
  };

  return {
    handlers: {
      'mcp.list': ({ project }) => {
        const found = servers.ofProject(project);
        return {
          ...found,
          servers: found.servers.map((each) => each.view()),
          keepsSignIns: deps.host.keys.encrypted(),
        };
      },
      'mcp.commands': ({ project }) => slashCommands(servers.ofProject(project).servers),
      'mcp.restart': (input) => named(input).restart(),
      'mcp.signIn': async (input) => {
        const account = await accountOf(named(input));
        await account.signIn();
        await servers.reconnect(account);
      },
      'mcp.signOut': async (input) => {
        const account = await accountOf(named(input));
        account.signOut();
        await servers.reconnect(account);
      },
      'mcp.attach': (input) => servers.attach(deps.store.get(input.treeId), input.servers),
    },

    async tools(session): Promise<Tool[]> {
      const run = deps.sessions.runOf(session.id);
      if (run?.agent.tools?.every((name) => !/^mcp|^\*/.test(name))) return [];
      const { servers: own, problems } = servers.ofSession(session);
      await startAll(own, run);
      const troubles = own.flatMap((server) =>
        server.trouble() ? [`The MCP server "${server.name}" is not available. ${server.trouble()}`] : [],
      );
      warn(session, [...problems, ...troubles]);

      const current = (): Server[] => servers.ofSession(session).servers;
      const watching = own.length > 0 && deps.config.settings(session.project).experimental.mcp_events;
      if (watching) watches.resume(session.id);
      const usable = serverTools(own, (name) => findServer(current(), name)).filter(
        ({ name }) => !run || mayUse(run.agent, name),
      );
      const names = own.map(({ name }) => name);
      return [
        ...withLookup(usable, names),
        ...(own.some(({ capabilities }) => capabilities.resources) ? resourceTools(current) : []),
        ...(watching ? watchTools(current, watches) : []),
      ];
    },
    prompt: (session, tools) =>
      tools.some(({ name }) => name.startsWith('mcp'))
        ? instructionsPrompt(servers.ofSession(session).servers)
        : undefined,

    expand: (session, text) => expandPrompt(() => servers.ofSession(session).servers, text),

    running: ({ id }) => watches.of(id).map((watch) => `a watch of ${nameOf(watch)}`),
    onStop: ({ id }) => watches.removeAll(id),
    onDelete(session): void {
      watches.removeAll(session.id);
      if (session.parentId) return;
      warned.delete(session.treeId);
      servers.attach(session, {});
    },
    close(): Promise<void> {
      watches.close();
      return servers.close();
    },
  };
}
