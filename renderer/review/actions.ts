import { describeLanding, type ReviewFile } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { act, attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/query.ts';
import { confirm } from '../ui/confirm.tsx';
import { plural } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';
import { DOUBTS } from './words.ts';

export function seenAs({ path, version }: { path: string; version: string }): { path: string; version: string } {
  return { path, version };
}

export function hasWorktree({ worktree }: Session): boolean {
  return worktree?.state === 'open' || worktree?.state === 'landing';
}

export function land(sessionIds: string[], unchecked?: boolean): Promise<boolean> {
  return attempt(async () => {
    const entries = await call('worktrees.land', { sessionIds, unchecked });
    const out = entries.filter(({ verdict }) => verdict.kind !== 'landed' && verdict.kind !== 'empty');
    const [first] = entries;
    const some = `${entries.length - out.length} of ${plural(entries.length, 'subagent')} landed.`;
    toast(first && entries.length === 1 ? describeLanding(first.verdict) : some, out.length > 0 ? 'danger' : 'neutral');
  });
}

export async function landUnchecked({ id }: Session): Promise<void> {
  const body = 'The merged files will not be checked first. Conflicts still keep the work out.';
  if (await confirm({ title: 'Land without checks?', body, action: 'Land' })) await land([id], true);
}

export async function discard({ id, title }: Pick<Session, 'id' | 'title'>): Promise<void> {
  const body = `The worktree of “${title}” is deleted with all work that has not landed. This cannot be undone.`;
  if (await confirm({ title: 'Discard this work?', body, action: 'Discard', danger: true })) {
    await act('worktrees.discard', { sessionId: id });
  }
}

/** A revert can be redone, so only one that may take somebody else's work along is confirmed. */
export async function revert(sessionId: string, file: ReviewFile, hunk?: number): Promise<void> {
  const body = file.doubt && `${DOUBTS[file.doubt]} Reverting may take back more than this session did.`;
  if (body && !(await confirm({ title: `Revert ${file.path}?`, body, action: 'Revert', danger: true }))) return;
  await act('changes.revert', { sessionId, file: seenAs(file), hunk });
  await refresh('changes');
}
