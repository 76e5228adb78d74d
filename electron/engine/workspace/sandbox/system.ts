// The little that the sandbox needs of an operating system.
import type { Server, Socket } from 'node:net';
import type { ProcessIdentity } from '../../base/process-identity.ts';
import type { Layout } from './layout.ts';

/** The words that go before a program to confine it. */
export interface Wrapping {
  /** Before the script that keeps the command's output, which must still reach the engine's folders. */
  keeper: string[];
  /** Before the shell that runs the command. */
  shell: string[];
}

export interface Confinement {
  layout: Layout;
  cwd: string;
  /** The session's own folder in the engine's data, which holds `tmp`. */
  folder: string;
  /** The person's loopback ports that may be reached, and the proxy's. */
  ports: number[];
  /** The session's commands that run. */
  siblings: ProcessIdentity[];
}

/** The network that one session's commands share. */
export interface Network {
  /** The same for every engine that joins it. */
  readonly id: number;
  /** Takes what commands send to its `port`. */
  readonly proxy: Server;
  wrap(confinement: Confinement): Promise<Wrapping>;
  /** Lets commands reach exactly these of the person's loopback ports. */
  openPorts(ports: number[]): Promise<void>;
  /** The ports on which commands listen out of the person's reach. `member` is one that runs. */
  servers(member: ProcessIdentity): Promise<number[]>;
  /** Joins a connection of the person's to one of those servers. */
  carryIn(socket: Socket, port: number): void;
  close(): void;
}

/** A network that an earlier engine left, with a command that still runs in it. */
export interface LeftNetwork {
  id: number;
  member: ProcessIdentity;
  proxyPort: number;
}

export interface SandboxSystem {
  /** Adds what this system hides from every command, and returns where they see the temp folder in `folder`. */
  layOut(layout: Layout, folder: string): string;
  network(left?: LeftNetwork): Promise<Network>;
}
