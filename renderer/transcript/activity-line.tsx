import type { ReactNode } from 'react';
import { isActive } from '#shared/status.ts';
import { type Row, runKey, type Step } from '#shared/transcript-rows.ts';
import { callState, summarise } from '#shared/transcript-steps.ts';
import { DiffStat } from '../code/diff.tsx';
import { useSessionValue } from '../state/sessions.ts';
import { formatDuration, plural } from '../ui/format.ts';
import { DetachButton } from './call-line.tsx';
import { Line } from './line.tsx';
import { receivingText } from './lines.tsx';
import { useScope } from './scope.ts';

/** The transcript's last line names the call that runs, so a count is enough here. */
function underWay(last: Step | undefined, running: number): string | undefined {
  if (running > 0) return `${plural(running, 'call')} running`;
  if (last?.kind === 'receiving') return receivingText(last.count);
  return last?.kind === 'thought' && last.streaming ? 'Thinking…' : undefined;
}

export function ActivityLine({ row: { steps, open } }: { row: Extract<Row, { kind: 'activity' }> }): ReactNode {
  const { sessionId, toggle } = useScope();
  const active = useSessionValue(sessionId, ({ status }) => isActive(status)) ?? false;
  const summary = summarise(steps);
  const running = steps.filter((step) => step.kind === 'call').filter((call) => callState(call, active) === 'running');
  const current = underWay(steps.at(-1), running.length);
  const text = [summary.text, current].filter(Boolean).join(' · ');
  // A run of one step would otherwise take two clicks to show anything new.
  const keys = [...steps.map(runKey), ...(steps.length === 1 ? steps.map(({ key }) => key) : [])];
  return (
    <Line
      text={text || `${plural(steps.length, 'call')} ${active ? 'waiting' : 'unfinished'}`}
      tone={current ? 'live' : undefined}
      facts={
        <>
          {summary.added + summary.removed > 0 && <DiffStat {...summary} />}
          {!current && summary.ms >= 1000 && <span>{formatDuration(summary.ms)}</span>}
        </>
      }
      actions={!open && running[0] && <DetachButton entry={running[0]} />}
      disclosure={[open, () => toggle(keys, !open)]}
    />
  );
}
