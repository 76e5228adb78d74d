import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { rethrowBug } from '#shared/errors.ts';

/** Passes all that each sends to the other. Both must allow half-open connections. */
export function joinSockets(a: Socket, b: Socket): void {
  a.on('error', () => b.destroy()).pipe(b);
  b.on('error', () => a.destroy()).pipe(a);
}

/** False if the port is taken or not ours to take. Port 0 is any. */
export async function listenOnLoopback(server: Server, port: number): Promise<boolean> {
  const listening = await once(server.listen(port, '127.0.0.1').unref(), 'listening').catch(rethrowBug);
  return listening !== undefined;
}

export function portOf(server: Server): number {
  const address = server.address();
  return typeof address === 'object' && address ? address.port : 0;
}
