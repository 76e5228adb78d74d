// Settings that make the scripted ACP agent, a recording or the built command an external agent.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { put } from './scratch.ts';

export const CLI = resolve('dist/cli.js');

const bundles = new Map<string, string>();

/** Bundled, an agent starts in a fraction of the time that loading its modules takes. */
function writeAgent(source: string, path: string) {
  const entryPoints = [resolve('testing', source)];
  const bundle =
    bundles.get(source) ??
    buildSync({ entryPoints, bundle: true, platform: 'node', format: 'esm', write: false }).outputFiles[0]?.text ??
    '';
  bundles.set(source, bundle);
  put(path, bundle);
  return path;
}

/** The settings of an agent, kept in `folder`, that plays a recording back. */
export function replayedAgent(folder: string, recording: string, env: Record<string, string> = {}) {
  return {
    command: process.execPath,
    args: [writeAgent('replayed-agent.ts', join(folder, 'replay.mjs')), recording],
    env,
  };
}

interface Noted {
  pid: number;
  started?: true;
  prompt?: string;
  loaded?: string;
  outcome?: string;
}

/** After a refusal, one that is `sulking` ends its turn in silence and one that is `aborting` cancels it. */
export type Quirk = 'stuck' | 'forgetful' | 'signed-out' | 'sulking' | 'aborting' | 'stubborn';

/** `noted` reads what the agent has written in its log, in `folder`. */
export function scriptedAgent(folder: string, ...quirks: Quirk[]) {
  const log = join(folder, 'agent.log');
  const entries = (): Noted[] =>
    (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []).map((line) => JSON.parse(line));
  return {
    settings: {
      command: process.execPath,
      args: [writeAgent('scripted-agent.ts', join(folder, 'agent.mjs')), log, ...quirks],
      env: {},
    },
    noted: (field: keyof Noted) => entries().flatMap((entry) => entry[field] ?? []),
    pids: () => entries().flatMap(({ started, pid }) => (started ? pid : [])),
  };
}

/** A Coppice with a home of its own in `folder`, on the model at `baseURL`. */
export function secondCoppice(folder: string, baseURL: string, settings: object = {}) {
  const [home, pidFile] = [join(folder, 'second-home'), join(folder, 'second.pid')];
  put(
    join(home, 'config.jsonc'),
    JSON.stringify({ model: 'far/scripted', providers: { far: { baseURL } }, ...settings }),
  );
  const notePid = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(pidFile)}, String(process.pid));`;
  const args = ['--import', `data:text/javascript,${encodeURIComponent(notePid)}`, CLI, 'acp'];
  return {
    settings: { command: process.execPath, args, env: { COPPICE_HOME: home } },
    pid: () => Number(readFileSync(pidFile, 'utf8')),
  };
}
