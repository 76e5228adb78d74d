import type { Session } from '#shared/session.ts';
import { newId } from '../base/ids.ts';
import { identify, type ProcessIdentity } from '../base/process-identity.ts';
import type { Core } from '../core.ts';
import { boundedOutput, commandFolder } from './command-files.ts';
import { CommandProcess } from './command-process.ts';
import { type CommandRecord, commandRecords } from './command-records.ts';

/** How much of a command's output a model reads. */
export const OUTPUT_CHARS = 30_000;

export interface CommandRequest {
  session: Session;
  command: string;
  cwd: string;
  signal: AbortSignal;
  timeoutMs?: number;
}

export interface Started {
  record: CommandRecord;
  process: CommandProcess;
}

let engine: ProcessIdentity | undefined;

/** Starts a command on record as a foreground one, which the next engine would end. */
export async function startCommand(core: Core, id: string, request: CommandRequest): Promise<Started> {
  const { session, command, cwd, signal } = request;
  const env = await core.programs.env(session);
  signal.throwIfAborted();
  engine ??= identify(process.pid);
  const facts = { id, command, startedAt: Date.now(), sessionId: session.id, engine, background: false };
  const folder = commandFolder(core, session.id, id);
  const started = await CommandProcess.start({ command, cwd, env, folder }, (identity) =>
    commandRecords(core).put(id, { ...facts, process: identity }, session.id),
  );
  started.onOutput = () => core.sessions.runOf(session.id)?.pulse();
  return { record: { ...facts, process: started.identity }, process: started };
}

/** Waits for whichever comes first, and leaves the command as it is. */
export function awaitCommand(
  command: CommandProcess,
  signal: AbortSignal,
  timeoutMs?: number,
): Promise<'ended' | 'aborted' | 'timed-out'> {
  return new Promise((resolve) => {
    const finish = (how: 'ended' | 'aborted' | 'timed-out'): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      resolve(how);
    };
    const abort = (): void => finish('aborted');
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => finish('timed-out'), timeoutMs);
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
    void command.ended.then(() => finish('ended'));
  });
}

/** Runs a command of the engine's own, such as a check. One that timed out or was aborted has no exit code. */
export async function runCommand(
  core: Core,
  request: CommandRequest,
): Promise<{ exitCode: number | undefined; output: string; timedOut: boolean }> {
  if (request.signal.aborted) return { exitCode: undefined, output: '', timedOut: false };
  const { record, process: command } = await startCommand(core, newId('cmd'), request);
  const how = await awaitCommand(command, request.signal, request.timeoutMs);
  if (how !== 'ended') await command.stop();
  commandRecords(core).delete(record.id);
  return {
    exitCode: how === 'ended' ? await command.ended : undefined,
    output: await boundedOutput(core, command.folder, OUTPUT_CHARS),
    timedOut: how === 'timed-out',
  };
}
