import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import type { SessionEvent } from '#shared/events.ts';

const JOB_MS = 240_000;

export interface Finished {
  /** Why it did not exit with 0. */
  failure: string | undefined;
  events: SessionEvent[];
}

/** Runs the built `coppice run --json` to its end. */
export function runCoppice(args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<Finished> {
  const options = { cwd, env, timeout: JOB_MS, maxBuffer: 2 ** 26 };
  return new Promise((finish) => {
    execFile(process.execPath, [resolve('dist/cli.js'), 'run', '--json', ...args], options, (error, stdout) => {
      const lines = stdout.split('\n').slice(0, -1);
      finish({ failure: error?.message, events: lines.map((line): SessionEvent => JSON.parse(line)) });
    });
  });
}
