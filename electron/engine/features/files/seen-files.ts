import { createHash } from 'node:crypto';
import type { Core } from '../../core.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { TextFile } from '../../workspace/text-file.ts';

function digests(core: Core): KeyValueTable<string> {
  return core.store.shelf('seen-files');
}

function digest(bytes: Buffer): string {
  return createHash('sha1').update(bytes).digest('base64');
}

export function markSeen(core: Core, sessionId: string, realPath: string, bytes: Buffer): void {
  const [key, seen] = [`${sessionId}:${realPath}`, digest(bytes)];
  if (digests(core).get(key) !== seen) digests(core).put(key, seen, sessionId);
}

/** Whether the file differs from what the session last read or wrote; for one it never read, from when it began. */
export function hasUnseenChange(core: Core, sessionId: string, realPath: string, file: TextFile): boolean {
  const seen = digests(core).get(`${sessionId}:${realPath}`);
  if (seen) return seen !== digest(file.bytes);
  const began = core.store.events(sessionId, 'message')[0]?.at ?? 0;
  return file.bytes.length > 0 && Math.floor(file.stats.mtimeMs) > began;
}
