import { messageOf, traceOf } from '#shared/errors.ts';
import type { Publish, Push } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { Hooks } from './base/hooks.ts';
import type { Host } from './base/host.ts';
import { Secrets } from './base/secrets.ts';
import { Permissions } from './calls/permissions/permissions.ts';
import { Pipeline } from './calls/pipeline.ts';
import { createConfig } from './config/config.ts';
import { LEAD, SUBAGENTS } from './features/delegation/agents.ts';
import { type Dispatch, dispatcher } from './features/dispatch.ts';
import type { Feature } from './features/feature.ts';
import { createFeatures, type EngineParts } from './features/index.ts';
import { agentLoop } from './sessions/agent-loop.ts';
import { Agents } from './sessions/agents.ts';
import { createModels } from './sessions/model/models.ts';
import { Pauses } from './sessions/pauses.ts';
import { Pool } from './sessions/pool.ts';
import { interruptAbandoned, startHeartbeat } from './sessions/recovery.ts';
import { Requests } from './sessions/requests.ts';
import type { Runner } from './sessions/run.ts';
import { Sessions } from './sessions/sessions.ts';
import { databasePath, openDatabase } from './store/database.ts';
import { showPresence } from './store/file-locks.ts';
import { Neighbours } from './store/neighbours.ts';
import type { Sqlite } from './store/sqlite.ts';
import { Store } from './store/store.ts';
import { Checkouts } from './workspace/checkouts.ts';
import { CommandBound } from './workspace/command-bound.ts';
import { Programs } from './workspace/programs.ts';
import { backgroundIds } from './workspace/run-command.ts';

const LOOK_AROUND_MS = 1500;

/** All that a host sees. */
export interface Engine {
  call: Dispatch;
  /** Every push, unbatched and unfiltered. Returns the function that ends the subscription. */
  subscribe(listener: Publish): () => void;
  /** Leaves running sessions interrupted, ready to be resumed. */
  close(): Promise<void>;
}

/** Makes each part from finished ones beneath it. The only way back up is `hooks`, which features are added to last. */
function assemble(given: Host, sql: Sqlite, publish: Publish): EngineParts {
  const secrets = given.secrets ?? new Secrets();
  // Keys from the login shell must stay out of `process.env`, which the programs that Electron starts inherit.
  const env = given.fromDock ? { ...given.env } : given.env;
  const host: Host = { ...given, env, log: (level, text) => given.log(level, secrets.redact(text)) };
  const hooks = new Hooks<Feature>(host.log);
  const store = new Store(sql, publish, host.log);
  const config = createConfig({ host, store, publish });
  const programs = new Programs({ host, secrets, config });
  const commandBound = new CommandBound(() => backgroundIds(store), host.limits);
  const checkouts = new Checkouts({ host, programs });
  const permissions = new Permissions({ host, secrets, store, config, programs, checkouts });
  const pipeline = new Pipeline({ host, secrets, store, permissions, hooks });
  const models = createModels({ host, publish, secrets, store, config, hooks });
  const loop: Runner = (run) => agentLoop({ secrets, hooks, models, pipeline }, run);
  const agents = new Agents(hooks, LEAD, SUBAGENTS);
  const pool = new Pool(() => publish({ type: 'stale', topic: 'pool' }));
  const pauses = new Pauses(store);
  const requests = new Requests(store);
  const shared = { host, publish, secrets, store, config, hooks, agents, pool, pauses, requests };
  const sessions = new Sessions({ ...shared, loop });
  return { ...shared, programs, commandBound, checkouts, permissions, pipeline, models, sessions };
}

/** Opens the store and recovers what dead processes left. Throws a `Fault` of kind `storage` if the store is unusable. */
export const createEngine: (host: Host) => Promise<Engine> = openEngine;

/** The engine with its parts in view, which only tests look at. */
export async function openEngine(given: Host): Promise<Engine & { core: EngineParts }> {
  const listeners = new Set<Publish>();
  const sql = await openDatabase(databasePath(given.folders.data));
  const leave = showPresence(sql);
  const parts = assemble(given, sql, publish);
  const { host, hooks, sessions, store } = parts;

  const { features, handlers } = createFeatures(parts);
  const call = dispatcher(handlers);
  hooks.add(...features);

  function publish(push: Push): void {
    for (const listener of listeners) {
      try {
        listener(push);
      } catch (error) {
        host.log('error', traceOf(error));
      }
    }
  }

  const recover = (interrupted: Session[]): Promise<unknown> =>
    hooks.after((feature) => feature.recover?.(interrupted));

  /** A long-lived host follows the other processes on its home, and notices when one of them dies. */
  function lookAround(neighbours: Neighbours): void {
    try {
      const news = neighbours.look();
      if (news) publish(news);
      if (store.trees.abandoned().length > 0) void recover(interruptAbandoned({ store, hooks }));
    } catch (error) {
      host.log('warn', messageOf(error));
    }
  }

  await recover(interruptAbandoned({ store, hooks }));
  const watch =
    host.answers === 'nothing'
      ? undefined
      : setInterval(lookAround, LOOK_AROUND_MS, new Neighbours(sql, store)).unref();
  const heartbeat = startHeartbeat(store, () => sessions.active());
  let closing: Promise<void> | undefined;

  return {
    core: parts,
    call,
    subscribe: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close: () => {
      clearInterval(watch);
      clearInterval(heartbeat);
      closing ??= sessions
        .close()
        .then(() => hooks.after((feature) => feature.close?.()))
        .then(leave)
        .then(() => sql.checkpoint())
        .catch((error) => host.log('warn', `While closing: ${messageOf(error)}`))
        .finally(() => sql.close());
      return closing;
    },
  };
}
