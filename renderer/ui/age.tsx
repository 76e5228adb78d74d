import type { ReactNode } from 'react';
import { useNow } from './clock.ts';
import { formatAge, formatTime } from './format.ts';

export function Age({ at }: { at: number }): ReactNode {
  return (
    <time className="figures" dateTime={new Date(at).toISOString()} title={formatTime(at)}>
      {formatAge(at, useNow('minute'))}
    </time>
  );
}
