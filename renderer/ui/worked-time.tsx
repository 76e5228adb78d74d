import type { ReactNode } from 'react';
import { type Session, workedMs } from '#shared/session.ts';
import { useNow } from './clock.ts';
import { formatDuration } from './format.ts';

/** The session's time on the model and tools. It ticks only while the session works. */
export function WorkedTime({ session }: { session: Session }): ReactNode {
  return formatDuration(workedMs(session, useNow(session.status.kind === 'working' ? 'second' : 'never')));
}
