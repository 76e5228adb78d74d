import { join, relative, sep } from 'node:path';
import type { TreeDigest } from '#shared/api/records.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { addUsage, NO_USAGE, tokensOf } from '#shared/usage.ts';
import type { Store } from '../../store/store.ts';
import { stepTable } from '../undo/history.ts';

type OpenDigest = Omit<TreeDigest, 'files'> & { files: Map<string, TreeDigest['files'][number]['lines']> };

function addSession(digest: OpenDigest, store: Store, { id, cwd, status, statusSince }: Session, since: number): void {
  const { ended, files } = digest;
  if (statusSince > since && !isActive(status) && status.kind !== 'idle') {
    ended.push({ sessionId: id, state: status.kind, cause: 'cause' in status ? status.cause : undefined });
  }
  for (const event of store.log.after(id, ['usage', 'result'], since)) {
    if (event.type === 'usage') digest.usage = addUsage(digest.usage, event.usage);
    if (event.type !== 'result' || event.result.detail?.kind !== 'diffs') continue;
    for (const { path, added, removed } of event.result.detail.diffs) {
      const known = files.get(path) ?? { added: 0, removed: 0 };
      files.set(path, { added: known.added + added, removed: known.removed + removed });
    }
  }
  for (const { root, at, changes } of stepTable(store).list(id)) {
    if (at <= since) continue;
    for (const change of changes) {
      const path = relative(cwd, join(root, change.path)).replaceAll(sep, '/');
      if (!files.has(path)) files.set(path, undefined);
    }
  }
}

/** What each tree finished, changed and spent after `since`. Trees where none of that happened are left out. */
export function digestOf(store: Store, since: number): TreeDigest[] {
  const digests = new Map<string, OpenDigest>();
  for (const session of store.all().filter(({ updatedAt }) => updatedAt > since)) {
    const { treeId } = session;
    const digest = digests.get(treeId) ?? { treeId, ended: [], files: new Map(), usage: NO_USAGE };
    digests.set(treeId, digest);
    addSession(digest, store, session, since);
  }
  return [...digests.values()]
    .filter(({ ended, files, usage }) => ended.length + files.size + tokensOf(usage) > 0)
    .map((digest) => ({ ...digest, files: [...digest.files].map(([path, lines]) => ({ path, lines })) }));
}
