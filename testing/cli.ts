import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { loggedErrors, makeScratch } from './scratch.ts';
import { startModel } from './scripted-model.ts';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));

/** Starts the built `coppice` command. It is killed if the test ends first. An error that it logs fails the test. */
export function spawnCli(args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
  const child = spawn(process.execPath, [CLI, ...args], options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise<{ code: number | null } & typeof output>((resolve) =>
    child.on('close', (code) => resolve({ code, ...output })),
  );
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
    expect(loggedErrors(options.env.COPPICE_HOME), 'errors in the log').toEqual([]);
  });
  return { child, ended };
}

/** Scratch folders and a scripted model for `coppice run`. */
export async function startCliRig(settings: object = {}) {
  const scratch = makeScratch();
  const model = await startModel();
  scratch.configure({ model: 'scripted', ...settings });
  onTestFinished(() => {
    model.close();
    scratch.remove();
  });
  const env = { ...scratch.env, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'sk-test-0123456789' };
  const start = (...args: string[]) => spawnCli(['run', ...args], { cwd: scratch.project, env });
  return { ...scratch, env, model, start, run: (...args: string[]) => start(...args).ended };
}
