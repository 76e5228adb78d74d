import { createServer } from 'node:http';
import { test as anywhere, expect, onTestFinished } from 'vitest';
import type { Host } from '../electron/engine/base/host.ts';
import { sandboxProblem } from '../electron/engine/workspace/sandbox/support.ts';
import { listen } from './company-network.ts';
import { startRig } from './rig.ts';
import { call } from './scripted-model.ts';

/** `npm test` says why, where these are skipped. */
export const test = anywhere.skipIf(process.platform !== 'linux' || (await sandboxProblem(process.env)));

/** The engine as the window starts it, with no mode chosen. */
export async function startConfined(settings: object = {}, overrides: Partial<Host> = {}) {
  const rig = await startRig(settings, { defaultMode: 'sandbox', ...overrides });
  const outputs = (id: string) => rig.events(id, 'result').map(({ result }) => result.output);
  return Object.assign(rig, {
    outputs,
    /** Runs each command in turn in a new session, expects no question, and returns what the model read. */
    async commands(...lines: string[]) {
      rig.model.script(lines.map((command) => call(['shell', { command }])));
      const id = await rig.run();
      expect(rig.events(id, 'request')).toEqual([]);
      return outputs(id);
    },
    /** Waits until exactly one request is open. */
    async asked() {
      await expect.poll(() => rig.requests()).toHaveLength(1);
      return rig.requests()[0];
    },
    answer: (answer: object) => rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer }),
  });
}

/** A command that prints `wrote PATH` for each of these paths that it could write to. */
export const tryWriting = (...paths: string[]) =>
  `for p in ${paths.map((path) => `"${path}"`).join(' ')}; do (mkdir -p "$(dirname "$p")" && echo '#' >> "$p") 2>/dev/null && echo "wrote $p"; done; true`;

export const written = (output = '') => output.match(/(?<=^wrote ).*/gm) ?? [];

/** A server of the person's, which notes what it is asked for. */
export async function startOwnServer() {
  const hits: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    hits.push(url);
    response.end('served\n');
  });
  await listen(server);
  onTestFinished(() => server.close().closeAllConnections());
  return { port: server.address().port as number, hits };
}
