import { join, relative, sep } from 'node:path';
import type { TreeDigest } from '#shared/api/records.ts';
import { spendingsOf } from '#shared/events.ts';
import type { Session } from '#shared/session.ts';
import { isActive, type Status } from '#shared/status.ts';
import { addUsage, NO_USAGE, tokensOf } from '#shared/usage.ts';
import { isWithin } from '../../base/paths.ts';
import type { Store } from '../../store/store.ts';
import { stepTable } from '../undo/history.ts';

type OpenDigest = Omit<TreeDigest, 'files'> & { files: Map<string, TreeDigest['files'][number]['lines']> };

/** The causes of the failures that something was done about. One that still stands is listed as an ending. */
function retriedCauses(statuses: Status[]): string[] {
  return statuses.flatMap((status, at) => {
    const retried = status.kind === 'retrying' || (status.kind === 'failed' && at < statuses.length - 1);
    return retried ? [status.cause] : [];
  });
}

function addSession(digest: OpenDigest, store: Store, { id, cwd, status, statusSince }: Session, since: number): void {
  const { ended, files } = digest;
  if (statusSince > since && !isActive(status) && status.kind !== 'idle') {
    ended.push({ sessionId: id, state: status.kind, cause: 'cause' in status ? status.cause : undefined });
  }
  const causes = retriedCauses(store.log.after(id, ['status'], since).map((event) => event.status));
  if (causes[0] !== undefined) digest.retried.push({ sessionId: id, times: causes.length, cause: causes[0] });
  for (const { at, usage } of store.log.after(id, ['usage'], since).flatMap(spendingsOf)) {
    if (at > since) digest.usage = addUsage(digest.usage, usage);
  }
  for (const event of store.log.after(id, ['result'], since)) {
    if (event.result.detail?.kind !== 'diffs') continue;
    for (const { path, added, removed } of event.result.detail.diffs) {
      const known = files.get(path) ?? { added: 0, removed: 0 };
      files.set(path, { added: known.added + added, removed: known.removed + removed });
    }
  }
  for (const { root, at, changes } of stepTable(store).list(id)) {
    if (at <= since) continue;
    for (const change of changes) {
      // A session leaves its worktree once that has landed.
      const path = isWithin(root, cwd) ? relative(cwd, join(root, change.path)).replaceAll(sep, '/') : change.path;
      if (!files.has(path)) files.set(path, undefined);
    }
  }
}

/** What each tree finished, changed and spent after `since`. Trees where none of that happened are left out. */
export function digestOf(store: Store, since: number): TreeDigest[] {
  const digests = new Map<string, OpenDigest>();
  for (const session of store.all().filter(({ updatedAt }) => updatedAt > since)) {
    const { treeId } = session;
    const digest = digests.get(treeId) ?? { treeId, ended: [], retried: [], files: new Map(), usage: NO_USAGE };
    digests.set(treeId, digest);
    addSession(digest, store, session, since);
  }
  return [...digests.values()]
    .filter(({ ended, retried, files, usage }) => ended.length + retried.length + files.size + tokensOf(usage) > 0)
    .map((digest) => ({ ...digest, files: [...digest.files].map(([path, lines]) => ({ path, lines })) }));
}
