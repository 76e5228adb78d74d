import type { ReactNode } from 'react';
import type { Session } from '#shared/session.ts';
import { lastHeard } from '../state/sessions.ts';
import { useNow } from './clock.ts';
import { formatDuration } from './format.ts';

const NOTICEABLE_MS = 3000;
const WORRYING_MS = 60_000;

/** How long a working session has produced nothing. Blank while output flows. */
export function Silence({ session }: { session: Session }): ReactNode {
  const silentMs = useNow() - lastHeard(session);
  // Another process's pulses never come here, so its agents would all look silent.
  if (silentMs < NOTICEABLE_MS || session.elsewhere) return null;
  const duration = formatDuration(silentMs);
  return (
    <span
      className="figures"
      title={`Silent for ${duration}`}
      style={silentMs >= WORRYING_MS ? { color: 'var(--danger)' } : undefined}
    >
      {duration}
    </span>
  );
}
