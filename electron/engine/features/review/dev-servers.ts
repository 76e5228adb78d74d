// A dev server is the person's and no background command of the agent's, which would wait for it and hear of its end.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { hasWorktree, STOPPED } from '#shared/landing.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import type { Config } from '../../config/config.ts';
import { Chores } from '../../sessions/chores.ts';
import { ownSession } from '../../sessions/guards.ts';
import { outputTail } from '../../workspace/command-files.ts';
import { awaitCommand, type CommandDeps, commandRecords, startCommand } from '../../workspace/run-command.ts';
import type { ServingFeature } from '../feature.ts';
import type { Sandboxes } from '../sandbox/sandboxes.ts';
import { PORTS_EACH } from '../worktrees/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { devCommandIn } from './dev-command.ts';

const LOOK_MS = 200;
const START_SECONDS = 120;
const OUTPUT_CHARS = 1500;

interface Deps extends CommandDeps {
  publish: Publish;
  config: Config;
  worktrees: Worktrees;
  sandbox: Sandboxes;
}

interface Server {
  command: string;
  /** Set once it listens. */
  url?: string;
  listening: Promise<string>;
}

async function listens(port: number): Promise<boolean> {
  const tries = ['127.0.0.1', '::1'].map(async (host) => {
    const socket = connect(port, host);
    const connected = await once(socket, 'connect').catch(rethrowBug);
    socket.destroy();
    return connected !== undefined;
  });
  return (await Promise.all(tries)).includes(true);
}

async function freePort(first: number): Promise<number> {
  for (let port = first; port < first + PORTS_EACH; port++) if (!(await listens(port))) return port;
  throw new Fault(`The worktree’s ports, ${first} to ${first + PORTS_EACH - 1}, are all in use.`);
}

export function devServersFeature(deps: Deps): ServingFeature<'servers'> {
  const { publish, secrets, store, config, worktrees, sandbox } = deps;
  const servers = new Map<string, Server>();
  const chores = new Chores<void>();
  const changed = (): void => publish({ type: 'stale', topic: 'servers' });

  function commandOf({ id, project }: Session): string | undefined {
    const worktree = worktrees.of(id);
    return worktree && (config.settings(project).devServer ?? devCommandIn(worktree.cwd, worktree.path));
  }

  /** A server that ignores its port is found by the address that it prints. */
  async function addressOf(
    { id }: Session,
    confined: boolean,
    port: number,
    said: string,
  ): Promise<string | undefined> {
    const [, printed, path = ''] =
      /http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d{1,5})(\/[\w/-]*)?/.exec(said) ?? [];
    for (const one of [port, Number(printed)].filter((number) => number < 2 ** 16)) {
      const door = confined && sandbox.servers(id).find((server) => server.port === one)?.url;
      const url = confined ? door : (await listens(one)) && `http://localhost:${one}`;
      if (url) return one === Number(printed) ? url + path : url;
    }
    return undefined;
  }

  /** Lasts for as long as the server does, and fails if that ends by itself. */
  async function serve(
    session: Session,
    command: string,
    signal: AbortSignal,
    found: (url: string) => void,
  ): Promise<void> {
    const port = await freePort(worktrees.of(session.id)?.port ?? 0);
    const line = `export PORT=${port} BROWSER=none; ${command}`;
    const request = { session, command: line, cwd: session.cwd, signal };
    const { record, process } = await startCommand(deps, newId('server'), request);
    const said = async (): Promise<string> =>
      stripVTControlCharacters(await outputTail(secrets, process.folder, OUTPUT_CHARS)).trim();
    try {
      const ending = awaitCommand(process, signal);
      const deadline = Date.now() + START_SECONDS * 1000;
      while (!(await Promise.race([ending, sleep(LOOK_MS)]))) {
        const url = await addressOf(session, record.confined === true, port, await said());
        if (url) {
          found(url);
          break;
        }
        if (Date.now() > deadline)
          throw new Fault(`\`${command}\` did not listen on port ${port} in ${START_SECONDS} s.\n${await said()}`);
      }
      await ending;
      signal.throwIfAborted();
      throw new Fault(`The dev server \`${command}\` ended.\n${await said()}`);
    } finally {
      await process.stop();
      commandRecords(store).delete(record.id);
    }
  }

  function start(session: Session): Server {
    const command = commandOf(session);
    if (!command) throw new Fault('No dev server is known here. Name one in Settings, General.', 'usage');
    let url: string | undefined;
    const listening = new Promise<string>((resolve, reject) => {
      const found = (address: string): void => {
        url = address;
        servers.set(session.id, { command, listening, url });
        resolve(url);
        changed();
      };
      const ended = (error: Error): void => {
        servers.delete(session.id);
        changed();
        reject(error);
        if (url && error.message !== STOPPED) publish({ type: 'alert', text: `${session.title}: ${error.message}` });
      };
      void chores.run([session.id], (signal) => serve(session, command, signal, found).catch(ended));
    });
    servers.set(session.id, { command, listening });
    changed();
    return { command, listening };
  }

  store.onEvent((event) => {
    if (event.type === 'set' && event.fact.key === 'worktree' && !hasWorktree({ worktree: event.fact.value }))
      void chores.stop(event.sessionId);
  });

  return {
    handlers: {
      'servers.get': ({ sessionId }) => {
        const server = servers.get(sessionId);
        const command = server?.command ?? commandOf(store.get(sessionId));
        const state = server ? (server.url ? 'running' : 'starting') : 'stopped';
        return command ? { command, state, url: server?.url } : undefined;
      },
      'servers.start': ({ sessionId }) => (servers.get(sessionId) ?? start(ownSession(store, sessionId))).listening,
      'servers.stop': ({ sessionId }) => chores.stop(sessionId),
    },
    onStop: ({ id }) => chores.stop(id),
    close: () => chores.stop(),
  };
}
