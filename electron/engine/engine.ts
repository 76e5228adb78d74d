import { engineMethods } from '#shared/api/index.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Push } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from './base/host.ts';
import { Secrets } from './base/secrets.ts';
import { createConfig } from './config/config.ts';
import type { Core } from './core.ts';
import type { Feature } from './features/feature.ts';
import { createFeatures } from './features/index.ts';
import { createModels } from './sessions/model/models.ts';
import { interruptAbandoned } from './sessions/recovery.ts';
import { Sessions } from './sessions/sessions.ts';
import { databasePath, openDatabase } from './store/database.ts';
import { Neighbours } from './store/neighbours.ts';
import type { Sqlite } from './store/sqlite.ts';
import { Store } from './store/store.ts';

const LOOK_AROUND_MS = 1500;

export interface Engine {
  core: Core;
  call: Core['call'];
  /** Every push, unbatched and unfiltered. Returns the function that ends the subscription. */
  subscribe(listener: (push: Push) => void): () => void;
  /** Leaves running sessions interrupted, ready to be resumed. */
  close(): Promise<void>;
}

/** The parts refer to each other through this object, so each is made with the object before it is whole. */
class Assembly implements Core {
  readonly host: Host;
  readonly publish: (push: Push) => void;
  readonly secrets = new Secrets();
  readonly store: Store;
  readonly config: Core['config'];
  readonly models: Core['models'];
  readonly sessions: Sessions;
  readonly features: Feature[];
  readonly call: Core['call'];

  constructor(host: Host, sql: Sqlite, publish: (push: Push) => void) {
    this.host = { ...host, log: (level, text) => host.log(level, this.secrets.redact(text)) };
    this.publish = publish;
    this.store = new Store(sql, publish);
    this.config = createConfig(this);
    this.models = createModels(this);
    this.sessions = new Sessions(this);
    this.features = createFeatures(this);
    this.call = dispatcher(this.features);
  }
}

/** A message of our own is a whole sentence for the person. zod's own need the field's name. */
function describeIssue({ path, message }: { path: PropertyKey[]; message: string }): string {
  return message.endsWith('.') ? message : `${path.join('.')}: ${message}`;
}

function dispatcher(features: Feature[]): Core['call'] {
  const handlers = Object.assign({}, ...features.map((feature) => feature.handlers));
  return async (name, input) => {
    const parsed = engineMethods[name].input.safeParse(input);
    if (parsed.success) return handlers[name](parsed.data);
    throw new Fault(parsed.error.issues.map(describeIssue).join('\n'), 'usage');
  };
}

/** Opens the store and recovers what dead processes left. Throws a `Fault` of kind `storage` if the store is unusable. */
export async function createEngine(host: Host): Promise<Engine> {
  const listeners = new Set<(push: Push) => void>();
  const sql = await openDatabase(databasePath(host.folders.data));
  const core: Core = new Assembly(host, sql, (push) => {
    for (const listener of listeners) listener(push);
  });
  await recover(core, interruptAbandoned(core));
  const watch = host.answers === 'nothing' ? undefined : watchNeighbours(core, sql);
  let closing: Promise<void> | undefined;

  return {
    core,
    call: core.call,
    subscribe: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close: () => {
      clearInterval(watch);
      closing ??= core.sessions
        .close()
        .then(() => eachFeature(core, (feature) => feature.close?.()))
        .then(() => sql.checkpoint())
        .catch((error) => core.host.log('warn', `While closing: ${messageOf(error)}`))
        .finally(() => sql.close());
      return closing;
    },
  };
}

function recover(core: Core, interrupted: Session[]): Promise<void> {
  return eachFeature(core, (feature) => feature.recover?.(interrupted));
}

/** One feature's failure must not keep the others from their turn. */
async function eachFeature(core: Core, hook: (feature: Feature) => unknown): Promise<void> {
  for (const end of await Promise.allSettled(core.features.map(async (feature) => hook(feature)))) {
    if (end.status === 'rejected') core.host.log('error', messageOf(end.reason));
  }
}

/** A long-lived front end follows the other processes on its home, and notices when one of them dies. */
function watchNeighbours(core: Core, sql: Sqlite): NodeJS.Timeout {
  const neighbours = new Neighbours(sql, core.store);
  return setInterval(() => {
    try {
      const news = neighbours.look();
      if (news) core.publish(news);
      const interrupted = interruptAbandoned(core);
      if (interrupted.length > 0) void recover(core, interrupted);
    } catch (error) {
      core.host.log('warn', messageOf(error));
    }
  }, LOOK_AROUND_MS).unref();
}
