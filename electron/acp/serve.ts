import { Console } from 'node:console';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import { createEngine } from '../engine/engine.ts';
import { headlessHost, interruption } from '../headless.ts';
import { type AcpOptions, coppiceAgent } from './agent-app.ts';

/** `coppice acp`. When the client goes away, what ran is left interrupted, for `session/load` to take up. */
export async function serveAcp(options: AcpOptions): Promise<number> {
  // Nothing but protocol may reach stdout, whatever a library decides to print.
  globalThis.console = new Console(process.stderr);
  const interrupted = interruption();
  const engine = await createEngine(headlessHost({ answers: 'approvals' }));
  try {
    const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>;
    const connection = coppiceAgent(engine, options).connect(ndJsonStream(Writable.toWeb(process.stdout), input));
    if (!interrupted.aborted) await Promise.race([connection.closed, once(interrupted, 'abort')]);
    return interrupted.aborted ? 130 : 0;
  } finally {
    await engine.close();
  }
}
