import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { TerminalInfo } from '#shared/api/workbench.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import { newId } from '../../base/ids.ts';
import type { Core } from '../../core.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';
import { personalShell } from './shell.ts';
import { Terminal } from './terminal.ts';

const MAX_TERMINALS = 12;

export function terminalsFeature(core: Core): ServingFeature<'terminals'> {
  const live = new Map<string, Terminal>();
  const infos = (): KeyValueTable<TerminalInfo> => core.store.shelf('terminals');
  const scrollbacks = (): KeyValueTable<string> => core.store.shelf('terminal-scrollback');
  const changed = (): void => core.publish({ type: 'stale', topic: 'terminals' });

  const save = (info: TerminalInfo, scrollback: string): void => {
    try {
      const before = infos().get(info.id);
      if (!before) return;
      core.store.transact(() => {
        infos().put(info.id, { ...info, exitCode: undefined }, info.sessionId);
        scrollbacks().put(info.id, core.secrets.redact(scrollback), info.sessionId);
      });
      if (before.cwd !== info.cwd) changed();
    } catch (error) {
      core.host.log('warn', `A terminal's scrollback was not saved: ${messageOf(error)}`);
    }
  };

  /** The person may have changed files without ever leaving the window. */
  const noticeEdits = (sessionId: string): void => {
    if (core.store.find(sessionId)?.checks?.stale !== false) return;
    core.call('checks.verify', { sessionId }).catch((error: unknown) => core.host.log('info', messageOf(error)));
  };

  const describe = (saved: TerminalInfo): TerminalInfo => {
    const info = live.get(saved.id)?.info;
    return info ? { ...info, folderGone: !existsSync(info.cwd) } : saved;
  };

  const remove = async (id: string): Promise<void> => {
    const terminal = live.get(id);
    core.store.transact(() => [infos().delete(id), scrollbacks().delete(id)]);
    changed();
    await terminal?.close();
    live.delete(id);
  };

  const revive = (id: string): Terminal => {
    const info = infos().get(id);
    if (!info) throw new Fault('This terminal has been closed.', 'usage');
    const terminal =
      live.get(id) ??
      new Terminal(core, info, scrollbacks().get(id) ?? '', {
        save,
        rested: () => noticeEdits(info.sessionId),
        // What a failed shell printed last is worth reading, so its terminal stays.
        exited: (exitCode) => (exitCode === 0 ? void remove(id) : changed()),
      });
    live.set(id, terminal);
    return terminal;
  };

  return {
    handlers: {
      'terminals.list': ({ sessionId }) => infos().list(sessionId).map(describe),
      'terminals.open': ({ sessionId }) => {
        const { cwd } = core.store.get(sessionId);
        if (infos().list(sessionId).length >= MAX_TERMINALS) {
          throw new Fault(`A session can have ${MAX_TERMINALS} terminals. Close one first.`, 'usage');
        }
        const title = basename(personalShell(core.host.env).program, '.exe');
        const info = { id: newId('term'), sessionId, title, cwd };
        infos().put(info.id, info, sessionId);
        changed();
        return info;
      },
      'terminals.attach': ({ terminalId, ...size }) => revive(terminalId).attach(size).finally(changed),
      'terminals.write': ({ terminalId, data }) => live.get(terminalId)?.write(data),
      'terminals.resize': ({ terminalId, ...size }) => live.get(terminalId)?.resize(size),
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
