import { delimiter } from 'node:path';
import { startProgram } from '../base/start-program.ts';
import { endProcessTree } from './process-tree.ts';

const PATIENCE_MS = 5000;
/** Start-up files print banners, and `printenv` works alike in every shell. */
const PROBE = 'echo __coppice__; printenv PATH; echo __coppice__';
const ANSWER = /__coppice__\r?\n(.*)\r?\n__coppice__/;

/** An app started from a dock or menu lacks the folders that the person's shell adds. Empty if it will not say. */
export function loginPath(env: NodeJS.ProcessEnv): Promise<string[]> {
  return new Promise((resolve) => {
    // Detached, or an interactive shell would take over the terminal that `coppice run` is in.
    const shell = startProgram(
      { command: env.SHELL || '/bin/sh', args: ['-i', '-l', '-c', PROBE], env },
      { detached: true, stdio: ['ignore', 'pipe', 'ignore'] },
    );
    const timer = setTimeout(() => {
      if (shell.pid && shell.exitCode === null) void endProcessTree(shell.pid);
      finish([]);
    }, PATIENCE_MS);
    const finish = (folders: string[]): void => {
      clearTimeout(timer);
      shell.stdout?.destroy();
      shell.unref();
      resolve(folders);
    };
    let printed = '';
    shell.stdout?.setEncoding('utf8').on('data', (text: string) => {
      printed = (printed + text).slice(-100_000);
      const path = ANSWER.exec(printed)?.[1];
      if (path) finish(path.split(delimiter).filter(Boolean));
    });
    shell.on('error', () => finish([])).on('close', () => finish([]));
  });
}
