import type { KeyboardEvent, ReactNode } from 'react';
import type { Span, SpanKind } from '#shared/api/records.ts';
import { useSessionValue } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { formatDuration } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState } from '../ui/status-words.ts';
import { closeSpans, type Scale, visibleSpans } from './scale.ts';
import styles from './timeline.module.css';

export const SPAN_WORDS: Record<SpanKind, string> = {
  model: 'Model',
  tool: 'Tools',
  you: 'You',
  queued: 'Queued',
  background: 'Background',
};

const COLUMNS = 200;
const INDENT_PX = 8;
const STEPS: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

function moveAlong(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll('button')];
  buttons[buttons.findIndex((button) => button.matches(':focus')) + step]?.focus();
}

interface LaneRowProps {
  sessionId: string;
  spans: Span[];
  scale: Scale;
  now: number;
  isOpen: boolean;
}

export function LaneRow({ sessionId, spans, scale, now, isOpen }: LaneRowProps): ReactNode {
  const agent = useSessionValue(sessionId, ({ title, depth, status, checks }) => ({
    title,
    depth,
    kind: shownState({ status, checks }),
  }));
  if (!agent) return null;
  return (
    <div
      role="toolbar"
      aria-label={agent.title}
      className={styles.lane}
      data-open={isOpen || undefined}
      onKeyDown={moveAlong}
    >
      <button
        type="button"
        className={styles.agent}
        style={{ paddingLeft: agent.depth * INDENT_PX }}
        title={agent.title}
        onClick={() => openSession(sessionId)}
      >
        <StatusIcon kind={agent.kind} />
        <span className="truncate">{agent.title}</span>
      </button>
      <div className={styles.track}>
        {scale.cuts.map((cut) => (
          <span key={cut} className={styles.cut} style={{ left: percent(cut) }} />
        ))}
        {visibleSpans(closeSpans(spans, now), scale, COLUMNS).map(({ kind, label, from, to, index }) => {
          const left = scale.place(from);
          const name = `${SPAN_WORDS[kind]}: ${label} · ${formatDuration(to - from)}`;
          return (
            <button
              key={`${kind} ${index} ${label}`}
              type="button"
              tabIndex={-1}
              aria-label={name}
              title={name}
              className={styles.span}
              data-kind={kind}
              style={{ left: percent(left), width: percent(scale.place(to) - left) }}
              onClick={() => openSession(sessionId, { index })}
            />
          );
        })}
      </div>
    </div>
  );
}
