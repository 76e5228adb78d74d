import { startProgram } from '../base/start-program.ts';
import { endProcessTree } from './process-tree.ts';

/** Start-up files print banners, so the variables come between two marks. */
const MARK = '__coppice__\n';
/** One plain command, which reads the same in bash, zsh and fish. `exec` skips the shell's logout files. */
const PROBE = `exec /bin/sh -c 'echo ${MARK.trim()}; /usr/bin/env -0; echo ${MARK.trim()}'`;
const MAX_CHARS = 4_000_000;
/** These describe the shell that was asked, not the person's set-up. */
const OF_THE_SHELL = /^(PWD|OLDPWD|SHLVL|_|PS1|TERM)$/;

function parse(listing: string): NodeJS.ProcessEnv {
  const pairs = listing.split('\0').map((entry) => /^(\w+)=(.*)$/s.exec(entry)?.slice(1) ?? []);
  return Object.fromEntries(pairs.filter(([name]) => name && !OF_THE_SHELL.test(name)));
}

/** The variables of the person's login shell, when it is started with `env`. Undefined if it does not answer in time. */
export function loginEnv(env: NodeJS.ProcessEnv, timeoutMs: number): Promise<NodeJS.ProcessEnv | undefined> {
  return new Promise((resolve) => {
    // Detached, or an interactive shell would take over the terminal that `coppice run` is in.
    const shell = startProgram(
      { command: env.SHELL || '/bin/sh', args: ['-i', '-l', '-c', PROBE], env },
      { detached: true, stdio: ['ignore', 'pipe', 'ignore'] },
    );
    const finish = (variables?: NodeJS.ProcessEnv): void => {
      clearTimeout(timer);
      shell.stdout?.destroy();
      shell.unref();
      resolve(variables);
    };
    const giveUp = (): void => {
      if (shell.pid && shell.exitCode === null && !shell.signalCode) void endProcessTree(shell.pid);
      finish();
    };
    const timer = setTimeout(giveUp, timeoutMs);
    let printed = '';
    shell.stdout?.setEncoding('utf8').on('data', (text: string) => {
      printed += text;
      const [start, end] = [printed.indexOf(MARK), printed.lastIndexOf(`\0${MARK}`)];
      if (end > start) finish(parse(printed.slice(start + MARK.length, end)));
      else if (printed.length > MAX_CHARS) giveUp();
    });
    shell.on('error', () => finish()).on('close', () => finish());
  });
}
