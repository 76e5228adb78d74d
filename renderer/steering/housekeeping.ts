import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { call } from '../state/bridge.ts';
import { subtreeOf } from '../state/session-index.ts';
import { getSession, useSessions } from '../state/sessions.ts';
import { confirm } from '../ui/confirm.tsx';
import { plural } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';

/** Work never goes on out of sight, so archiving stops it. */
export async function archiveSession({ id, title }: Session): Promise<void> {
  if (subtreeOf(useSessions.getState(), id).some(({ status }) => isActive(status))) {
    const body = `“${title}” is still at work. Archiving stops it and its children.`;
    if (!(await confirm({ title: 'Stop and archive?', body, action: 'Stop and archive' }))) return;
    await call('sessions.stop', { sessionId: id, subtree: true });
  }
  await call('sessions.update', { sessionId: id, archived: true });
}

export async function deleteSession({ id, title }: Session): Promise<void> {
  const descendants = subtreeOf(useSessions.getState(), id).length - 1;
  const what = descendants > 0 ? `“${title}” and its ${plural(descendants, 'subagent')}` : `“${title}”`;
  const body = `This stops and deletes ${what} for good. Changes made to your project's files stay.`;
  if (await confirm({ title: 'Delete this session?', body, action: 'Delete', danger: true })) {
    await call('sessions.delete', { sessionId: id });
  }
}

export async function exportTree(treeId: string, format: 'markdown' | 'json'): Promise<void> {
  const content = await call('records.export', { treeId, format });
  const words = getSession(treeId)?.title.match(/[\p{L}\p{N}]+/gu) ?? ['session'];
  const name = `${words.join('-').toLowerCase().slice(0, 60)}.${format === 'json' ? 'json' : 'md'}`;
  const path = await call('desktop.saveFile', { name, content });
  if (path !== undefined) toast(`Saved ${path}`);
}
