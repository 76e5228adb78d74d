import { ChartNoAxesGantt } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { VList } from 'virtua';
import type { Lane, SpanKind } from '#shared/api/records.ts';
import type { SessionProps } from '../feature.ts';
import { usePacedRefetch } from '../state/paced-refetch.ts';
import { useCall } from '../state/query.ts';
import { subtreeOf } from '../state/session-index.ts';
import { useSessions, useSubtreeIds } from '../state/sessions.ts';
import { useNow } from '../ui/clock.ts';
import { formatDuration } from '../ui/format.ts';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { LaneRow, SPAN_WORDS } from './lane-row.tsx';
import { scaleOf } from './scale.ts';
import styles from './timeline.module.css';

const LEGEND: SpanKind[] = ['model', 'tool', 'you', 'queued', 'background'];

const Chart = memo(({ lanes, treeId, openId }: { lanes: Lane[]; treeId: string; openId: string }): ReactNode => {
  const ids = useSubtreeIds(treeId);
  const now = useNow(lanes.some(({ spans }) => spans.some(({ to }) => to === undefined)) ? 'second' : 'never');
  const scale = scaleOf(lanes, now);
  if (scale.elapsedMs === 0) {
    return (
      <EmptyState icon={ChartNoAxesGantt} title="Nothing has run yet">
        Each agent gets a lane here that shows where its time goes.
      </EmptyState>
    );
  }
  const spans = new Map(lanes.map((lane) => [lane.sessionId, lane.spans]));
  return (
    <>
      <dl className={styles.summary}>
        <div>
          <dt>Elapsed</dt>
          <dd>{formatDuration(scale.elapsedMs)}</dd>
        </div>
        <div title="All model and tool time added up">
          <dt>One by one</dt>
          <dd>{formatDuration(scale.oneByOneMs)}</dd>
        </div>
      </dl>
      <VList data={ids} className={styles.lanes}>
        {(id) => (
          <LaneRow key={id} sessionId={id} spans={spans.get(id) ?? []} scale={scale} now={now} isOpen={id === openId} />
        )}
      </VList>
      <ul className={styles.legend} aria-label="Time by kind">
        {LEGEND.filter((kind) => kind !== 'background' || scale.totals.background > 0).map((kind) => (
          <li key={kind}>
            <span className={styles.swatch} data-kind={kind} />
            {SPAN_WORDS[kind]} <span className="figures">{formatDuration(scale.totals[kind])}</span>
          </li>
        ))}
      </ul>
    </>
  );
});

/** Apart from the chart, which would otherwise be drawn again on every event. */
function Refetcher({ treeId }: { treeId: string }): ReactNode {
  usePacedRefetch(
    useSessions((index) => subtreeOf(index, treeId).reduce((sum, { eventCount }) => sum + eventCount, 0)),
    'records.timeline',
  );
  return null;
}

export function TimelinePanel({ session: { id, treeId } }: SessionProps): ReactNode {
  const timeline = useCall('records.timeline', { treeId }, { staleTime: 0 });
  return (
    <>
      <Refetcher treeId={treeId} />
      <Loaded query={timeline}>{(lanes) => <Chart lanes={lanes} treeId={treeId} openId={id} />}</Loaded>
    </>
  );
}
