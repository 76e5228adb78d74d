import type { BackgroundCommand } from '#shared/commands.ts';
import type { MessageBody } from '#shared/messages.ts';
import type { CommandRecord } from '../../workspace/run-command.ts';

export type StopCause = 'agent' | 'person' | 'session' | 'timeout';

const STOPPED: Record<StopCause, string> = {
  agent: 'was stopped',
  person: 'was stopped by the person',
  session: 'was stopped with its session',
  timeout: 'was stopped at its timeout',
};

/** One short line of a command. */
export function brief(command: string): string {
  const line = command.trim().replace(/\s+/g, ' ');
  return line.length > 120 ? `${line.slice(0, 119)}…` : line;
}

export function describeEnd(exitCode: number | undefined, cause?: StopCause): string {
  if (cause) return STOPPED[cause];
  if (exitCode === undefined) return 'ended without an exit code: it was killed, or the machine restarted';
  return `ended with exit code ${exitCode}`;
}

export function leftRunning({ command, process }: CommandRecord): string {
  return `${brief(command)} was left running: Coppice cannot tell whether process ${process.pid} is still that command.`;
}

export function endNotice(
  { id, command }: BackgroundCommand,
  { exitCode, cause, tail }: { exitCode: number | undefined; cause?: StopCause; tail: string },
): MessageBody {
  const how = describeEnd(exitCode, cause);
  const output = tail.trim() ? `The end of its output:\n${tail.trimEnd()}` : 'It printed nothing.';
  return {
    from: 'engine',
    topic: 'command',
    title: `${brief(command)} ${cause === 'person' ? 'was stopped by you' : how}`,
    text: `The background command ${id} (${brief(command)}) ${how}. ${output}`,
    quiet: cause === 'session',
  };
}
