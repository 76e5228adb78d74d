// Linux. A session has one network namespace, and each command enters it and then gets its own view of the files.
import { once } from 'node:events';
import { closeSync, fstatSync, lstatSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { connect, Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { isDirectory, pathWithin } from '../../base/paths.ts';
import type { ProcessIdentity } from '../../base/process-identity.ts';
import { type ChildProcess, startProgram } from '../../base/start-program.ts';
import type { Layout, Use } from './layout.ts';
import { joinSockets, portOf } from './sockets.ts';
import type { Confinement, LeftNetwork, Network, SandboxSystem, Wrapping } from './system.ts';

interface Programs {
  bwrap: string;
  nsenter: string;
}

/**
 * Runs in the namespace, and does what only a process in there can: it hands the engine listening sockets, which go on
 * working once it has ended, and joins the engine's connections to the servers in there.
 */
const INSIDER = `
const net = require('node:net');
process.on('disconnect', () => process.exit()).on('message', ({ port, host }, socket) => {
  if (socket) {
    const server = net.connect({ port, host: 'localhost', allowHalfOpen: true, autoSelectFamily: true,
      lookup: (_, __, found) => found(null, [{ address: '127.0.0.1', family: 4 }, { address: '::1', family: 6 }]) });
    socket.allowHalfOpen = true;
    socket.on('error', () => server.destroy()).pipe(server).on('error', () => socket.destroy()).pipe(socket);
    return;
  }
  const server = net.createServer().on('error', () => process.send(process.pid));
  server.listen(port, host, () => process.send(process.pid, server, () => server.close()));
});`;

function startInsider([command = '', ...args]: string[]): ChildProcess {
  const insider = startProgram(
    { command, args: [...args, process.execPath, '-e', INSIDER], cwd: '/', env: { ELECTRON_RUN_AS_NODE: '1' } },
    { stdio: ['ignore', 'ignore', 'ignore', 'ipc'], detached: true },
  );
  // Its end shows as `close`, whatever the cause.
  return insider.on('error', () => {});
}

/** No server means that the address is taken. */
function listenInside(insider: ChildProcess, port: number, host: string): Promise<{ pid: number; server?: Server }> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Fault("The command was not run: the sandbox's network could not be set up."));
    insider.once('close', fail).once('message', (pid, handle) => {
      insider.off('close', fail);
      resolve({ pid: Number(pid), server: handle instanceof Server ? handle.unref() : undefined });
    });
    insider.send({ port, host });
  });
}

async function dismiss(insider: ChildProcess): Promise<void> {
  if (!insider.connected) return;
  insider.disconnect();
  // Until it has gone, it could still accept a connection that is meant for the engine.
  await once(insider, 'exit');
}

/** Held open, these keep the namespaces alive while no command runs, so no process has to. */
interface Handles {
  user: number;
  net: number;
}

function handlesOf(pid: number): Handles {
  return { user: openSync(`/proc/${pid}/ns/user`, 'r'), net: openSync(`/proc/${pid}/ns/net`, 'r') };
}

function closeHandles({ user, net }: Handles): void {
  closeSync(user);
  closeSync(net);
}

/** Undefined if the process has gone, or is not in that namespace. */
function handlesOfLeft({ id, member }: LeftNetwork): Handles | undefined {
  try {
    const handles = handlesOf(member.pid);
    return fstatSync(handles.net).ino === id ? handles : void closeHandles(handles);
  } catch (error) {
    return rethrowBug(error);
  }
}

function entering({ nsenter }: Programs, { user, net }: Handles): string[] {
  const held = `/proc/${process.pid}/fd`;
  return [nsenter, '--preserve-credentials', `--user=${held}/${user}`, `--net=${held}/${net}`, '--'];
}

/** A read-only mount does not stop a connection, so each socket that the person's programs have bound is covered. */
function hideSockets(layout: Layout): void {
  const bound = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*$/gm));
  for (const path of bound) {
    try {
      if (!/^\/(run|tmp\/\.)/.test(path) && lstatSync(path).isSocket()) layout.hide(path, 'denied');
    } catch (error) {
      rethrowBug(error);
    }
  }
}

function mountsOf({ layout, folder }: Confinement): string[] {
  const empty = join(folder, 'empty');
  writeFileSync(empty, '');
  // What shows through the temp folder gets a folder of its own there, which no command can swap for a link.
  for (const [path] of layout.entries()) {
    const [top = '', below] = pathWithin('/tmp', path)?.split('/') ?? [];
    if (below && layout.useOf(join('/tmp', top)) === 'temp') layout.set(join('/tmp', top), 'hidden');
  }
  const sealed: string[] = [];
  const mount = (path: string, use: Use): string[] => {
    switch (use) {
      case 'read':
        // Another agent's branch can be deleted while this command starts.
        return ['--ro-bind-try', path, path];
      case 'write':
        return ['--bind', path, path];
      case 'temp':
        return ['--bind', join(folder, 'tmp'), path];
      case 'scratch':
        return ['--tmpfs', path];
      case 'hidden':
      case 'denied':
        if (!isDirectory(path)) return ['--ro-bind', use === 'hidden' ? empty : '/dev/null', path];
        sealed.push('--remount-ro', path);
        return ['--perms', use === 'hidden' ? '0755' : '0000', '--tmpfs', path];
    }
  };
  return [...layout.entries().flatMap(([path, use]) => mount(path, use)), ...sealed];
}

class Namespace implements Network {
  readonly id: number;
  readonly proxy: Server;
  readonly #programs: Programs;
  readonly #handles: Handles;
  readonly #opened = new Map<number, Server[]>();
  #carrier: ChildProcess | undefined;

  constructor(programs: Programs, handles: Handles, proxy: Server) {
    this.id = fstatSync(handles.net).ino;
    this.proxy = proxy;
    this.#programs = programs;
    this.#handles = handles;
  }

  async wrap(confinement: Confinement): Promise<Wrapping> {
    hideSockets(confinement.layout);
    const apart = '--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc';
    return {
      keeper: entering(this.#programs, this.#handles),
      shell: [this.#programs.bwrap, ...apart.split(' '), ...mountsOf(confinement), '--chdir', confinement.cwd, '--'],
    };
  }

  async openPorts(ports: number[]): Promise<void> {
    for (const [port, servers] of this.#opened) {
      if (ports.includes(port)) continue;
      for (const server of servers) server.close();
      this.#opened.delete(port);
    }
    const added = ports.filter((port) => !this.#opened.has(port));
    if (added.length === 0) return;
    const insider = startInsider(entering(this.#programs, this.#handles));
    try {
      for (const port of added) this.#opened.set(port, await this.#open(insider, port));
    } finally {
      await dismiss(insider);
    }
  }

  async servers({ pid }: ProcessIdentity): Promise<number[]> {
    const read = (name: string): Promise<string | undefined> =>
      readFile(`/proc/${pid}/net/${name}`, 'utf8').catch(rethrowBug);
    const rows = (await Promise.all([read('tcp'), read('tcp6')])).join('');
    const ports = [...rows.matchAll(/:(\w{4}) 0+:0000 0A /g)].map(([, port = '']) => Number.parseInt(port, 16));
    return [...new Set(ports)].filter((port) => port !== portOf(this.proxy) && !this.#opened.get(port)?.length);
  }

  carryIn(socket: Socket, port: number): void {
    if (!this.#carrier?.connected) this.#carrier = startInsider(entering(this.#programs, this.#handles));
    this.#carrier.send({ port }, socket, (error) => error && socket.destroy());
  }

  close(): void {
    for (const server of [this.proxy, ...[...this.#opened.values()].flat()]) server.close();
    this.#carrier?.kill();
    closeHandles(this.#handles);
  }

  async #open(insider: ChildProcess, port: number): Promise<Server[]> {
    const servers: Server[] = [];
    for (const host of ['127.0.0.1', '::1']) {
      const { server } = await listenInside(insider, port, host);
      server?.on('connection', (socket) => {
        socket.allowHalfOpen = true;
        joinSockets(socket, connect({ port, host: 'localhost', allowHalfOpen: true, autoSelectFamily: true }));
      });
      if (server) servers.push(server);
    }
    return servers;
  }
}

export function bubblewrap(programs: Programs): SandboxSystem {
  return {
    layOut(layout): string {
      layout.set('/tmp', 'temp');
      layout.set('/var/tmp', 'scratch');
      layout.set('/run', 'hidden');
      return '/tmp';
    },
    async network(left): Promise<Network> {
      const joined = left && handlesOfLeft(left);
      const anew = [programs.bwrap, '--unshare-user', '--unshare-net', '--dev-bind', '/', '/', '--'];
      const insider = startInsider(joined ? entering(programs, joined) : anew);
      try {
        // Commands that still run were told the old port. It is taken while the engine that gave it lives.
        const old = joined && (await listenInside(insider, left.proxyPort, '127.0.0.1'));
        const { pid, server } = old?.server ? old : await listenInside(insider, 0, '127.0.0.1');
        if (!server) throw new Fault('The command was not run: the sandbox has no free port for its proxy.');
        return new Namespace(programs, joined ?? handlesOf(pid), server);
      } finally {
        await dismiss(insider);
      }
    },
  };
}
