import { createHash } from 'node:crypto';
import type { Core } from '../core.ts';
import type { TextFile } from './text-file.ts';

function digest(bytes: Buffer): string {
  return createHash('sha1').update(bytes).digest('base64');
}

export function markSeen(core: Core, sessionId: string, realPath: string, bytes: Buffer): void {
  core.store.shelf<string>('seen-files').put(`${sessionId}:${realPath}`, digest(bytes), sessionId);
}

/** Whether the file differs from what the session last read or wrote; for one it never read, from when it began. */
export function hasUnseenChange(core: Core, sessionId: string, realPath: string, file: TextFile): boolean {
  const seen = core.store.shelf<string>('seen-files').get(`${sessionId}:${realPath}`);
  if (seen) return seen !== digest(file.bytes);
  const began = core.store.events(sessionId, 'message')[0]?.at ?? 0;
  return file.bytes.length > 0 && Math.floor(file.stats.mtimeMs) > began;
}
