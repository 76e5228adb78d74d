import type { BackgroundCommand } from '#shared/commands.ts';
import type { ProcessIdentity } from '../base/process-identity.ts';
import type { Core } from '../core.ts';
import type { KeyValueTable } from '../store/store.ts';

/** Stored for as long as a command runs, so that the next engine can end it or follow it. */
export interface CommandRecord extends BackgroundCommand {
  sessionId: string;
  process: ProcessIdentity;
  /** The engine that started it. */
  engine?: ProcessIdentity;
  background: boolean;
  /** When a background command is to be stopped. */
  deadline?: number;
}

export function commandRecords(core: Core): KeyValueTable<CommandRecord> {
  return core.store.shelf<CommandRecord>('commands');
}

export function backgroundOf(core: Core, sessionId: string): CommandRecord[] {
  return commandRecords(core)
    .list(sessionId)
    .filter(({ background }) => background);
}

/** Brings the session's `commands` fact into line with its records. */
export function showBackground(core: Core, sessionId: string): void {
  const commands = backgroundOf(core, sessionId).map(({ id, command, startedAt }) => ({ id, command, startedAt }));
  core.store.set(sessionId, { key: 'commands', value: commands.length > 0 ? commands : undefined });
}
