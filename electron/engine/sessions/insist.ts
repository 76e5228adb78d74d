import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Core } from '../core.ts';

const SAVE_AGAIN_MS = 2000;

/** An ending must be stored, or the session would show as running for ever. On a full disk, say so and keep trying. */
export async function retryWrite(
  core: Core,
  sessionId: string,
  write: () => unknown,
  closed: AbortSignal,
): Promise<void> {
  for (let told = false; ; told = true) {
    try {
      return void write();
    } catch (error) {
      if (closed.aborted) return;
      if (!told) core.publish({ type: 'alert', text: messageOf(error) });
      const session = core.store.find(sessionId);
      if (!session) return;
      const failed: Session = { ...session, status: { kind: 'failed', cause: messageOf(error) } };
      core.publish({ type: 'commit', sessions: [failed], events: [], removed: [] });
      await sleep(SAVE_AGAIN_MS);
    }
  }
}
