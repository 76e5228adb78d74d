import { memo, type ReactNode, useEffect, useRef } from 'react';
import type { Entry } from '#shared/transcript.ts';
import { type Row, sameRow } from '#shared/transcript-rows.ts';
import { Boundary } from '../ui/boundary.tsx';
import { ActivityLine } from './activity-line.tsx';
import { Answer } from './answer.tsx';
import { CallLine } from './call-line.tsx';
import { FeatureCard, PlanCard, ReportCard } from './cards.tsx';
import { ChildLink } from './child-link.tsx';
import { highlightText } from './highlight-text.ts';
import { Automatic, Compaction, Notice, PastHalt, Receiving, SettledRequest, Thought } from './lines.tsx';
import { Prompt } from './prompt.tsx';
import type { ScrollKeeper } from './scroll-keeper.ts';
import styles from './transcript.module.css';
import type { Mark } from './use-mark.ts';

/** A match that is further down its row than this is scrolled to. */
const IN_SIGHT_PX = 120;

interface RowViewProps {
  row: Row;
  /** The first row of the whole transcript. */
  top: boolean;
  /** The last prompt. */
  latest: boolean;
  mark: Mark | undefined;
  keeper: ScrollKeeper;
}

const SHAPES: Partial<Record<Entry['kind'], 'prompt' | 'block'>> = {
  prompt: 'prompt',
  answer: 'block',
  report: 'block',
  plan: 'block',
  card: 'block',
  notice: 'block',
  compacted: 'block',
};

export const RowView = memo(
  function RowView({ row, top, latest, mark, keeper }: RowViewProps): ReactNode {
    const element = useRef<HTMLDivElement>(null);
    useEffect(() => {
      if (!element.current || !mark?.text.trim()) return undefined;
      return highlightText(element.current, mark.text, (offset) => keeper.refine(mark.key, offset - IN_SIGHT_PX));
    }, [mark, keeper]);
    return (
      <div
        ref={element}
        className={styles.row}
        aria-current={mark && 'location'}
        data-top={top || undefined}
        data-shape={(row.kind === 'entry' && SHAPES[row.entry.kind]) || 'line'}
        data-nested={(row.kind === 'entry' && row.nested) || undefined}
      >
        <div>
          <Boundary>{row.kind === 'activity' ? <ActivityLine row={row} /> : draw(row.entry, latest)}</Boundary>
        </div>
      </div>
    );
  },
  (a, b) => sameRow(a.row, b.row) && a.top === b.top && a.latest === b.latest && a.mark === b.mark,
);

function draw(entry: Entry, latest: boolean): ReactNode {
  switch (entry.kind) {
    case 'prompt':
      return <Prompt entry={entry} latest={latest} />;
    case 'answer':
      return <Answer entry={entry} />;
    case 'thought':
      return <Thought entry={entry} />;
    case 'receiving':
      return <Receiving count={entry.count} />;
    case 'call': {
      const detail = entry.end?.detail;
      return detail?.kind === 'child' ? (
        <ChildLink entry={entry} childId={detail.sessionId} />
      ) : (
        <CallLine entry={entry} />
      );
    }
    case 'report':
      return <ReportCard entry={entry} />;
    case 'automatic':
      return <Automatic entry={entry} />;
    case 'request':
      return <SettledRequest entry={entry} />;
    case 'plan':
      return <PlanCard plan={entry.plan} />;
    case 'notice':
      return <Notice entry={entry} />;
    case 'card':
      return <FeatureCard entry={entry} />;
    case 'compacted':
      return <Compaction entry={entry} />;
    case 'halt':
      return <PastHalt status={entry.status} />;
  }
}
