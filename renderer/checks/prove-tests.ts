import { messageOf } from '#shared/errors.ts';
import { STOPPED } from '#shared/landing.ts';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';

/** The engine joins a doubled request to the first. The person who pressed Stop needs no alert about it. */
export async function proveTests(sessionId: string): Promise<void> {
  await attempt(() =>
    call('checks.prove', { sessionId }).catch((error: unknown) => {
      if (messageOf(error) !== STOPPED) throw error;
    }),
  );
}
