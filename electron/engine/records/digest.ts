import type { TreeDigest } from '#shared/api/records.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { addUsage, NO_USAGE, tokensOf } from '#shared/usage.ts';
import type { Store } from '../store/store.ts';

function addSession(digest: TreeDigest, store: Store, { id, status, statusSince }: Session, since: number): void {
  if (statusSince > since && !isActive(status) && status.kind !== 'idle') {
    digest.ended.push({ sessionId: id, state: status.kind, cause: 'cause' in status ? status.cause : undefined });
  }
  for (const event of store.log.after(id, ['usage', 'result'], since)) {
    if (event.type === 'usage') digest.usage = addUsage(digest.usage, event.usage);
    if (event.type !== 'result' || event.result.detail?.kind !== 'diffs') continue;
    for (const { path, added, removed } of event.result.detail.diffs) {
      const known = digest.files.find((file) => file.path === path);
      if (known) Object.assign(known, { added: known.added + added, removed: known.removed + removed });
      else digest.files.push({ path, added, removed });
    }
  }
}

/** What each tree finished, changed and spent after `since`. Trees where none of that happened are left out. */
export function digestOf(store: Store, since: number): TreeDigest[] {
  const digests = new Map<string, TreeDigest>();
  for (const session of store.all().filter(({ updatedAt }) => updatedAt > since)) {
    const digest = digests.get(session.treeId) ?? { treeId: session.treeId, ended: [], files: [], usage: NO_USAGE };
    digests.set(session.treeId, digest);
    addSession(digest, store, session, since);
  }
  return [...digests.values()].filter(({ ended, files, usage }) => ended.length + files.length + tokensOf(usage) > 0);
}
