import { createServer, type Server } from 'node:net';
import type { SandboxServer } from '#shared/api/workspace.ts';
import type { ProcessIdentity } from '../../base/process-identity.ts';
import { listenOnLoopback, portOf } from '../../workspace/sandbox/sockets.ts';
import type { Network } from '../../workspace/sandbox/system.ts';

const MAX_SERVERS = 20;

/** Opens the servers in one session's network to the person, each on its own port if that is free. */
export class Servers {
  readonly #network: Network;
  readonly #doors = new Map<number, Server>();

  constructor(network: Network) {
    this.#network = network;
  }

  list(): SandboxServer[] {
    return [...this.#doors].map(([port, door]) => ({ port, url: `http://localhost:${portOf(door)}` }));
  }

  /** Follows what listens beside `member`. With none, nothing does. True if anything changed. */
  async update(member: ProcessIdentity | undefined): Promise<boolean> {
    const ports = member ? (await this.#network.servers(member)).sort((a, b) => a - b).slice(0, MAX_SERVERS) : [];
    const gone = [...this.#doors.keys()].filter((port) => !ports.includes(port));
    const added = ports.filter((port) => !this.#doors.has(port));
    for (const port of gone) {
      this.#doors.get(port)?.close();
      this.#doors.delete(port);
    }
    for (const port of added) {
      const door = createServer({ pauseOnConnect: true }, (socket) => this.#network.carryIn(socket, port));
      if ((await listenOnLoopback(door, port)) || (await listenOnLoopback(door, 0))) this.#doors.set(port, door);
    }
    return gone.length + added.length > 0;
  }
}
