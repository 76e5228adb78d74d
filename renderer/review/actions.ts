import { messageOf } from '#shared/errors.ts';
import { describeLanding, hasLanded, isLanded, listOf, STOPPED } from '#shared/landing.ts';
import type { ReviewedFile, ReviewGroup } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import { confirmPick, isUndecided } from '../contest/entrants.ts';
import { act, attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/query.ts';
import { subtreeOf } from '../state/session-index.ts';
import { getSession, useSessions } from '../state/sessions.ts';
import { confirm } from '../ui/confirm.tsx';
import { plural } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';
import { DOUBTS } from './words.ts';

type Seen = Pick<ReviewedFile, 'path' | 'version' | 'from'>;

export function seenAs({ path, version, from }: Seen): Seen {
  return { path, version, from };
}

/** The engine joins a doubled request to the first, and only one of them is to be answered with a toast. */
const asked = new Set<string>();

/** The person who pressed Stop needs no alert about it. */
function unlessStopped(error: unknown): void {
  if (messageOf(error) !== STOPPED) throw error;
}

async function once(key: string, work: () => Promise<unknown>): Promise<void> {
  if (asked.has(key)) return;
  asked.add(key);
  await attempt(() => work().catch(unlessStopped));
  asked.delete(key);
}

export function land(sessionIds: string[], unchecked?: boolean): Promise<void> {
  return once(`land ${sessionIds}`, async () => {
    const session = getSession(sessionIds[0]);
    const picks = session !== undefined && isUndecided(session);
    if (picks && !(await confirmPick(session))) return;
    const entries = picks
      ? [await call('contests.pick', { sessionId: session.id, unchecked })]
      : await call('worktrees.land', { sessionIds, unchecked });
    const out = entries.filter(({ verdict }) => verdict.kind !== 'landed' && verdict.kind !== 'empty');
    const [first] = entries;
    const some = `${entries.filter(isLanded).length} of ${plural(entries.length, 'subagent')} landed.`;
    toast(first && entries.length === 1 ? describeLanding(first.verdict) : some, out.length > 0 ? 'danger' : 'neutral');
  });
}

export function runChecks({ id: sessionId }: Session): Promise<void> {
  return once(`check ${sessionId}`, () => call('checks.run', { sessionId }));
}

export async function landUnchecked({ id }: Session): Promise<void> {
  const body = 'The merged files will not be checked first. Conflicts still keep the work out.';
  if (await confirm({ title: 'Land without checks?', body, action: 'Land' })) await land([id], true);
}

/** Background commands would lose their folder, so they are stopped first. */
export async function discard(session: Session): Promise<void> {
  const { id: sessionId, title } = session;
  const commands = subtreeOf(useSessions.getState(), sessionId).flatMap((one) => one.commands ?? []);
  const running = listOf(
    commands.map(({ command }) => `“${command}”`),
    3,
  );
  const body = [
    running && `${running} still ${commands.length > 1 ? 'run' : 'runs'} there, and will be stopped.`,
    `The worktree of “${title}” is deleted with all work that has not landed. This cannot be undone.`,
  ].join(' ');
  const question = hasLanded(session) ? 'Discard this worktree?' : 'Discard this work?';
  if (!(await confirm({ title: question, body, action: running ? 'Stop and discard' : 'Discard', danger: true })))
    return;
  await once(`discard ${sessionId}`, async () => {
    if (running) await call('sessions.stop', { sessionId, subtree: true });
    await call('worktrees.discard', { sessionId });
  });
}

/** A revert can be redone, so only one that may take somebody else's work along is confirmed. */
export async function revert(group: ReviewGroup, file: ReviewedFile, hunk?: number): Promise<void> {
  const body = file.doubt && `${DOUBTS[file.doubt]} Reverting may take back more than this session did.`;
  if (body && !(await confirm({ title: `Revert ${file.path}?`, body, action: 'Revert', danger: true }))) return;
  await act('changes.revert', { sessionId: group.holderId, agentId: group.sessionId, file: seenAs(file), hunk });
  await refresh('changes');
}

export function openInEditor(sessionId: string, path?: string, line?: number): Promise<void> {
  return once(`edit ${sessionId} ${path} ${line}`, () => call('editor.open', { sessionId, path, line }));
}

/** Starts the worktree's dev server if need be. */
export function openServer(sessionId: string): Promise<void> {
  return once(`serve ${sessionId}`, async () =>
    call('desktop.openLink', { url: await call('servers.start', { sessionId }) }),
  );
}
