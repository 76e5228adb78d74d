import type { Session } from '#shared/session.ts';
import type { Status } from '#shared/status.ts';
import type { Core } from '../core.ts';
import { closeOpenCalls } from './loose-ends.ts';
import { interruptedNotice } from './notices.ts';
import { reportOf } from './report.ts';
import type { Ending } from './run.ts';

export function commandsOf(core: Core, session: Session): string[] {
  return core.features.flatMap((feature) => feature.running?.(session) ?? []);
}

function statusAfter(ending: Ending, midRun: boolean, children: Session[], commands: string[]): Status {
  if (ending.kind === 'interrupted') return { kind: 'interrupted', midRun };
  if (ending.kind !== 'done') return { kind: ending.kind, cause: ending.cause };
  if (children.length > 0) return { kind: 'waiting', on: 'children' };
  return commands.length > 0 ? { kind: 'waiting', on: 'commands' } : { kind: 'done' };
}

/**
 * Records how a session went idle and reports that to its parent, in one transaction, so that neither can happen without
 * the other. `children` are those of its own that go on.
 */
export function settle(
  core: Core,
  sessionId: string,
  given: Ending,
  state: { midRun: boolean; children: Session[] },
): void {
  const { store, sessions } = core;
  store.transact(() => {
    if (given.kind !== 'done') closeOpenCalls(store, sessionId);
    const session = store.get(sessionId);
    const commands = commandsOf(core, session);
    const running = [...state.children.map(({ id, title }) => `subagent ${id} (${title})`), ...commands];
    const empty = given.kind === 'done' && !given.text.trim() && running.length === 0;
    const ending: Ending = empty ? { kind: 'failed', text: '', cause: 'It ended with an empty answer.' } : given;

    store.append(sessionId, { type: 'status', status: statusAfter(ending, state.midRun, state.children, commands) });
    if (session.pause && state.children.length === 0) sessions.commons.pauses.lift(sessionId);
    if (ending.kind !== 'interrupted') {
      if (session.parentId)
        sessions.post(session.parentId, { from: 'child', report: reportOf(core, session, ending, running) });
    } else if (ending.cause) {
      store.append(sessionId, { type: 'notice', level: 'error', text: ending.cause });
      if (session.parentId) sessions.post(session.parentId, interruptedNotice(session, ending.cause));
    }
  });
}
