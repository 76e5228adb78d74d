import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import type { TerminalInfo } from '#shared/api/workbench.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Program } from '../../base/start-program.ts';
import type { ServingFeature } from '../feature.ts';
import { personalShell } from './shell.ts';
import { Terminal, type TerminalDeps } from './terminal.ts';

const MAX_TERMINALS = 12;

const infoSchema = z.object({ id: z.string(), sessionId: z.string(), title: z.string(), cwd: z.string() });

interface Deps extends TerminalDeps {
  host: Pick<Host, 'env' | 'log'>;
  secrets: Secrets;
  /** Marks the session's checks stale if its files have changed since. */
  verifyChecks(sessionId: string): Promise<unknown>;
}

export interface ProgramTerminals {
  /** Runs a program in a terminal of no session, listed under `id`, once the window attaches. Resolves to its exit code. */
  runProgram(id: string, program: Program, signal: AbortSignal): Promise<number>;
}

export function terminalsFeature(deps: Deps): ServingFeature<'terminals'> & ProgramTerminals {
  const { host, publish, secrets, store } = deps;
  const live = new Map<string, Terminal>();
  /** Their output is never saved, since it can hold a sign-in's code. */
  const programs = new Map<string, Terminal>();
  const infos = store.table<TerminalInfo>('terminals', infoSchema);
  const scrollbacks = store.table('terminal-scrollback', z.string());
  const changed = (): void => publish({ type: 'stale', topic: 'terminals' });

  const save = (info: TerminalInfo, scrollback: string): void => {
    try {
      const before = infos.get(info.id);
      if (!before) return;
      store.transact(() => {
        infos.put(info.id, { ...info, exitCode: undefined }, info.sessionId);
        scrollbacks.put(info.id, secrets.redact(scrollback), info.sessionId);
      });
      if (before.cwd !== info.cwd) changed();
    } catch (error) {
      host.log('warn', `A terminal's scrollback was not saved: ${messageOf(error)}`);
    }
  };

  /** The person may have changed files without ever leaving the window. */
  const noticeEdits = (sessionId: string): void => {
    if (store.find(sessionId)?.checks?.stale !== false) return;
    deps.verifyChecks(sessionId).catch((error: unknown) => host.log('info', messageOf(error)));
  };

  const describe = (saved: TerminalInfo): TerminalInfo => {
    const info = live.get(saved.id)?.info;
    return info ? { ...info, folderGone: !existsSync(info.cwd) } : saved;
  };

  const remove = async (id: string): Promise<void> => {
    const terminal = live.get(id);
    store.transact(() => [infos.delete(id), scrollbacks.delete(id)]);
    changed();
    await terminal?.close();
    live.delete(id);
  };

  const revive = (id: string): Terminal => {
    const info = infos.get(id);
    if (!info) throw new Fault('This terminal has been closed.', 'usage');
    const terminal =
      live.get(id) ??
      new Terminal(deps, info, scrollbacks.get(id) ?? '', {
        save,
        paused: () => noticeEdits(info.sessionId),
        // What a failed shell printed last is worth reading, so its terminal stays.
        exited: (exitCode) => (exitCode === 0 ? void remove(id) : changed()),
      });
    live.set(id, terminal);
    return terminal;
  };

  async function runProgram(id: string, program: Program, signal: AbortSignal): Promise<number> {
    try {
      return await new Promise((exited, stopped) => {
        const info = { id, sessionId: id, title: basename(program.command), cwd: program.cwd ?? '' };
        programs.set(id, new Terminal(deps, info, '', { save: () => {}, paused: () => {}, exited }, program));
        const stop = (): void => stopped(new Fault('It was stopped.'));
        if (signal.aborted) stop();
        signal.addEventListener('abort', stop);
        changed();
      });
    } finally {
      await programs.get(id)?.close();
      programs.delete(id);
    }
  }

  const find = (id: string): Terminal | undefined => live.get(id) ?? programs.get(id);

  return {
    runProgram,
    handlers: {
      'terminals.list': ({ sessionId }) =>
        [programs.get(sessionId)?.info ?? [], infos.list(sessionId).map(describe)].flat(),
      'terminals.open': ({ sessionId }) => {
        const { cwd } = store.get(sessionId);
        if (infos.list(sessionId).length >= MAX_TERMINALS) {
          throw new Fault(`A session can have ${MAX_TERMINALS} terminals. Close one first.`, 'usage');
        }
        const title = basename(personalShell(host.env).command, '.exe');
        const info = { id: newId('term'), sessionId, title, cwd };
        infos.put(info.id, info, sessionId);
        changed();
        return info;
      },
      'terminals.attach': ({ terminalId, ...size }) =>
        (programs.get(terminalId) ?? revive(terminalId)).attach(size).finally(changed),
      'terminals.write': ({ terminalId, data }) => find(terminalId)?.write(data),
      'terminals.resize': ({ terminalId, ...size }) => find(terminalId)?.resize(size),
      'terminals.close': ({ terminalId }) => remove(terminalId),
    },
    async onDelete(session): Promise<void> {
      await Promise.all([...live].map(([id, { info }]) => info.sessionId === session.id && remove(id)));
    },
    async close(): Promise<void> {
      await Promise.all([...live.values()].map((terminal) => terminal.close()));
    },
  };
}
