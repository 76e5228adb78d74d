import { z } from 'zod';
import type { Session } from '#shared/session.ts';
import type { Status } from '#shared/status.ts';
import type { Host } from '../base/host.ts';
import { newId } from '../base/ids.ts';
import { ownIdentity, type ProcessIdentity, processIdentitySchema } from '../base/process-identity.ts';
import type { Secrets } from '../base/secrets.ts';
import type { KeyValueTable, Store } from '../store/store.ts';
import type { CommandBound, Place, Weight } from './command-bound.ts';
import { boundedOutput, commandFolder } from './command-files.ts';
import { CommandProcess } from './command-process.ts';
import type { Programs } from './programs.ts';
import type { Wrapping } from './sandbox/system.ts';

/** How much of a command's output a model reads. */
export const OUTPUT_CHARS = 30_000;

/** A command made ready to start in its session's sandbox. */
export interface Confined {
  wrapping: Wrapping;
  env: NodeJS.ProcessEnv;
  /** Must be called before the command runs. */
  register(process: ProcessIdentity): void;
}

export interface CommandSandbox {
  confines(session: Session): boolean;
  /** Throws a `Fault` rather than let the command run unconfined. */
  confine(session: Session, id: string, cwd: string, env: NodeJS.ProcessEnv): Promise<Confined>;
  /** A note for the model, if the sandbox may have stood in the command's way. */
  explain(record: CommandRecord, output: string, failed: boolean): string | undefined;
}

type Working = Extract<Status, { kind: 'working' }>;

export interface CommandDeps {
  host: Pick<Host, 'folders'>;
  secrets: Secrets;
  store: Store;
  programs: Programs;
  commandBound: CommandBound;
  sandbox: CommandSandbox;
  /** A command's output is a sign of life of its session, and its wait for a place is the session's status. */
  sessions: { runOf(sessionId: string): { pulse(): void; show(status: Working): void } | undefined };
}

const recordSchema = z.object({
  id: z.string(),
  command: z.string(),
  startedAt: z.number(),
  sessionId: z.string(),
  process: processIdentitySchema,
  /** The engine that started it. */
  engine: processIdentitySchema.optional(),
  background: z.boolean(),
  confined: z.boolean().optional(),
  /** When a background command is to be stopped. */
  deadline: z.number().optional(),
});

/** Stored for as long as a command runs, so that the next engine can end it or follow it. */
export type CommandRecord = z.infer<typeof recordSchema>;

export function commandRecords(store: Store): KeyValueTable<CommandRecord> {
  return store.table('commands', recordSchema);
}

export function backgroundIds(store: Store): string[] {
  return commandRecords(store)
    .list()
    .flatMap(({ id, background }) => (background ? id : []));
}

export interface CommandRequest {
  session: Session;
  command: string;
  cwd: string;
  signal: AbortSignal;
  timeoutMs?: number;
  /** Without this, the session's mode decides. */
  confined?: boolean;
  /** Without this it is heavy, as checks and set-up are. */
  weight?: Weight;
  /** It is about to be moved to the background. */
  background?: boolean;
}

export interface StartedCommand {
  record: CommandRecord;
  process: CommandProcess;
}

/** Shows a wait in place of what the session was doing, and then that again. */
function waitingStatus({ store, sessions }: CommandDeps, id: string): { show(cause: string): void; end(): void } {
  let doing: Working | undefined;
  return {
    show(cause): void {
      const status = store.find(id)?.status;
      if (status?.kind !== 'working' || status.phase !== 'tool') return;
      if (!status.held) doing = status;
      if (doing)
        sessions.runOf(id)?.show({ ...doing, activity: `Waiting for ${cause} · ${doing.activity}`, held: true });
    },
    end(): void {
      const status = doing && store.find(id)?.status;
      if (doing && status?.kind === 'working' && status.held) sessions.runOf(id)?.show(doing);
      doing = undefined;
    },
  };
}

/** Waits for a place, and starts the command on record as a foreground one, which the next engine would end. */
export async function startCommand(deps: CommandDeps, id: string, request: CommandRequest): Promise<StartedCommand> {
  const { session, signal, weight = 'heavy', background = false } = request;
  const wait = waitingStatus(deps, session.id);
  let place: Place | undefined;
  try {
    place = await deps.commandBound.enter({ id, weight, background, signal, onWait: wait.show });
    wait.end();
    const started = await launch(deps, id, request);
    place.follow(started.process.identity.pid);
    void started.process.ended.then(place.leave);
    return started;
  } catch (error) {
    place?.leave();
    wait.end();
    throw error;
  }
}

async function launch(deps: CommandDeps, id: string, request: CommandRequest): Promise<StartedCommand> {
  const { session, command, cwd, signal, confined = deps.sandbox.confines(session) } = request;
  const env = await deps.programs.env(session);
  const sandbox = confined ? await deps.sandbox.confine(session, id, cwd, env) : undefined;
  signal.throwIfAborted();
  const engine = ownIdentity();
  const facts = { id, command, startedAt: Date.now(), sessionId: session.id, engine, background: false, confined };
  const folder = commandFolder(deps.host.folders.data, session.id, id);
  const started = await CommandProcess.start({ command, cwd, env, folder, ...sandbox }, (identity) => {
    sandbox?.register(identity);
    commandRecords(deps.store).put(id, { ...facts, process: identity }, session.id);
  });
  started.onOutput = () => deps.sessions.runOf(session.id)?.pulse();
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
  deps: CommandDeps,
  request: CommandRequest,
  limit = OUTPUT_CHARS,
): Promise<{ exitCode: number | undefined; output: string; timedOut: boolean }> {
  if (request.signal.aborted) return { exitCode: undefined, output: '', timedOut: false };
  const { record, process: command } = await startCommand(deps, newId('cmd'), request);
  const how = await awaitCommand(command, request.signal, request.timeoutMs);
  if (how !== 'ended') await command.stop();
  commandRecords(deps.store).delete(record.id);
  const exitCode = how === 'ended' ? await command.ended : undefined;
  const output = await boundedOutput(deps.secrets, command.folder, limit);
  const note = exitCode === 0 ? undefined : deps.sandbox.explain(record, output, true);
  return { exitCode, output: note ? `${output.trimEnd()}\n${note}` : output, timedOut: how === 'timed-out' };
}
