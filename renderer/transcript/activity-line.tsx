import type { ReactNode } from 'react';
import { isActive } from '#shared/status.ts';
import { type Row, runKey, type Step } from '#shared/transcript-rows.ts';
import { callLabel, callState, summarise } from '#shared/transcript-steps.ts';
import { DiffStat } from '../code/diff.tsx';
import { useSessionValue } from '../state/sessions.ts';
import { formatDuration, plural } from '../ui/format.ts';
import { DetachButton } from './call-line.tsx';
import { Line } from './line.tsx';
import { receivingText } from './lines.tsx';
import { useScope } from './scope.ts';

function doing(step: Step, sessionActive: boolean): string | undefined {
  if (step.kind === 'call') return callState(step, sessionActive) === 'running' ? `${callLabel(step)}…` : undefined;
  if (step.kind === 'receiving') return receivingText(step.count);
  return step.streaming ? 'Thinking…' : undefined;
}

export function ActivityLine({ row: { steps, open } }: { row: Extract<Row, { kind: 'activity' }> }): ReactNode {
  const { sessionId, toggle } = useScope();
  const active = useSessionValue(sessionId, ({ status }) => isActive(status)) ?? false;
  const summary = summarise(steps);
  const current = steps.findLast((step) => doing(step, active));
  const text = [summary.text, current && doing(current, active)].filter(Boolean).join(' · ');
  // A run of one step would otherwise take two clicks to show anything new.
  const keys = [...steps.map(runKey), ...(steps.length === 1 ? steps.map(({ key }) => key) : [])];
  return (
    <Line
      text={text || `${plural(steps.length, 'call')} ${active ? 'waiting' : 'unfinished'}`}
      tone={current && 'live'}
      facts={
        <>
          {summary.added + summary.removed > 0 && <DiffStat {...summary} />}
          {!current && summary.ms >= 1000 && <span>{formatDuration(summary.ms)}</span>}
        </>
      }
      actions={!open && current?.kind === 'call' && <DetachButton entry={current} />}
      disclosure={[open, () => toggle(keys, !open)]}
    />
  );
}
