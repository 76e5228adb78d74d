import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Fault, messageOf, traceOf } from '#shared/errors.ts';
import { Secrets } from '../engine/base/secrets.ts';
import { createEngine } from '../engine/engine.ts';
import { headlessHost, interruption } from '../headless.ts';
import { Devices } from './devices.ts';
import { type Listening, startServer } from './server.ts';

export interface ServeOptions extends Omit<Listening, 'tls'> {
  folder?: string;
  /** The paths of a certificate and its key. */
  tls?: { cert: string; key: string };
  /** Only prints a link, for a server that runs already. */
  pair?: boolean;
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new Fault(`Cannot read ${path}: ${messageOf(error)}`, 'usage');
  }
}

function invite(devices: Devices, address: string | undefined): void {
  if (!address) throw new Fault('No server has run on this home yet. Start "coppice serve" first.', 'usage');
  console.error('Open this link within five minutes. It pairs one browser; "coppice serve --pair" prints another.');
  console.log(devices.invite(address).link);
}

/** `coppice serve`. When it is ended, what ran is left interrupted, to be resumed from the page. */
export async function serve({ folder, tls, pair, ...listening }: ServeOptions): Promise<number> {
  const secrets = new Secrets();
  const host = headlessHost({ answers: 'everything', defaultMode: 'sandbox', secrets });
  const devices = new Devices(host.folders.data);
  if (pair) {
    invite(devices, listening.url ? new URL(listening.url).origin : devices.read().address);
    return 0;
  }
  const log: typeof host.log = (level, text) => host.log(level, secrets.redact(text));
  // One mistake must not end every agent's work.
  process.on('unhandledRejection', (error) => log('error', traceOf(error)));
  const interrupted = interruption();
  const engine = await createEngine(host);
  try {
    const project = folder && (await engine.call('projects.open', { path: resolve(folder) })).path;
    const server = await startServer(
      { engine, log, secrets, devices, project },
      { ...listening, tls: tls && { cert: read(tls.cert), key: read(tls.key) } },
    );
    invite(devices, server.address);
    if (!interrupted.aborted) await once(interrupted, 'abort');
    server.close();
    return 0;
  } finally {
    await engine.close();
  }
}
