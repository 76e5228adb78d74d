import * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { type WorkerMethod, workerMethods } from '#shared/api/worker.ts';
import { Fault } from '#shared/errors.ts';
import { STEERING, WORKER, WORKER_PREFIX } from '#shared/external.ts';
import type { Session } from '#shared/session.ts';
import { type PermissionMode, permissionModeSchema } from '#shared/settings.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Engine } from '../engine/engine.ts';
import { serversOf } from './content.ts';
import { ServedTree } from './served-tree.ts';

const MODES: (acp.SessionMode & { id: PermissionMode })[] = [
  { id: 'plan', name: 'Plan', description: 'Agents read and plan, and change nothing.' },
  { id: 'ask', name: 'Ask', description: 'Every edit and command needs approval.' },
  { id: 'edits', name: 'Edits', description: 'Edits inside the project and read-only commands need no approval.' },
  { id: 'sandbox', name: 'Sandbox', description: 'Commands need no approval, and run confined.' },
  { id: 'auto', name: 'Auto', description: 'Whatever no rule denies is approved.' },
];

const wantsWorktree = z.object({ worktree: z.literal(true) });

/** Clients show an error's message, which the SDK would otherwise replace with "Internal error". */
function explained<Context, Value>(
  handler: (context: Context) => Promise<Value>,
): (context: Context) => Promise<Value> {
  return (context) =>
    handler(context).catch((error: unknown) => {
      if (!(error instanceof Fault)) throw error;
      throw new acp.RequestError(error.kind === 'usage' ? -32602 : -32603, error.message);
    });
}

export interface AcpOptions {
  model?: string;
  mode?: PermissionMode;
}

export function coppiceAgent(engine: Engine, { model, mode }: AcpOptions): acp.AgentApp {
  const trees = new Map<string, ServedTree>();
  let forCoppice = false;

  function served(sessionId: string): ServedTree {
    const tree = trees.get(sessionId);
    if (!tree) throw acp.RequestError.sessionNotFound(sessionId);
    return tree;
  }

  async function open(
    root: Session,
    client: acp.AgentContext,
    servers: acp.McpServer[],
  ): Promise<acp.SessionModeState> {
    const { treeId, project } = root;
    await engine.call('mcp.attach', { treeId, servers: serversOf(servers) });
    const sessions = await engine.call('sessions.tree', { sessionId: treeId });
    if (!trees.has(treeId)) trees.set(treeId, new ServedTree(engine, client, root, sessions, forCoppice));
    for (const notice of await engine.call('settings.notices', { project })) console.error(notice);
    return { currentModeId: await engine.call('sessions.mode', { sessionId: treeId }), availableModes: MODES };
  }

  const app = acp.agent({ name: 'coppice' });
  for (const name of Object.keys(workerMethods) as WorkerMethod[]) {
    // The row's own schema checks the input.
    const run = async ({ params }: { params: unknown }): Promise<object> =>
      (await engine.call(name, params as never)) ?? {};
    app.onRequest(WORKER_PREFIX + name, z.unknown(), explained(run));
  }

  return app
    .onRequest('initialize', ({ params }) => {
      forCoppice = params.clientCapabilities?._meta?.[WORKER] === true;
      return {
        protocolVersion: acp.PROTOCOL_VERSION,
        agentInfo: { name: 'coppice', title: 'Coppice', version: manifest.version },
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true },
          _meta: { [STEERING]: true, [WORKER]: true },
        },
      };
    })
    .onRequest(
      'session/new',
      explained(async ({ params, client }) => {
        const root = await engine.call('sessions.create', {
          project: params.cwd,
          model,
          mode,
          isolation: wantsWorktree.safeParse(params._meta?.[WORKER]).success ? 'worktree' : undefined,
        });
        // Editors open a session for every empty thread. The first prompt brings it out into the window's tree.
        await engine.call('sessions.update', { sessionId: root.id, archived: true });
        const modes = await open(root, client, params.mcpServers);
        await served(root.id).offerCommands();
        return { sessionId: root.id, modes };
      }),
    )
    .onRequest(
      'session/load',
      explained(async ({ params: { sessionId, mcpServers }, client }) => {
        const [root] = await engine.call('sessions.tree', { sessionId });
        if (root?.treeId !== sessionId) throw acp.RequestError.sessionNotFound(sessionId);
        if (model || mode) await engine.call('sessions.update', { sessionId, model, mode });
        const modes = await open(root, client, mcpServers);
        if (!forCoppice) await served(sessionId).replay();
        await served(sessionId).offerCommands();
        return { modes };
      }),
    )
    .onRequest(
      'session/set_mode',
      explained(async ({ params: { sessionId, modeId } }) => {
        served(sessionId);
        const chosen = permissionModeSchema.safeParse(modeId).data;
        if (!chosen)
          throw new Fault(`There is no mode "${modeId}". The modes are plan, ask, edits, sandbox and auto.`, 'usage');
        await engine.call('sessions.update', { sessionId, mode: chosen });
        return {};
      }),
    )
    .onRequest(
      'session/prompt',
      explained(async ({ params }) => ({ stopReason: await served(params.sessionId).prompt(params.prompt) })),
    )
    .onNotification('session/cancel', ({ params: { sessionId } }) =>
      [...trees.values()].find((tree) => tree.holds(sessionId))?.cancel(sessionId),
    );
}
