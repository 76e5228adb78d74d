import { History } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { TreeDigest } from '#shared/api/records.ts';
import { totalUsage } from '#shared/usage.ts';
import { goToNextNeed } from '../inbox/card-focus.ts';
import { useNeeds } from '../inbox/use-needs.ts';
import { Refetcher } from '../state/paced-refetch.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { formatNumber, formatSpend, formatTime, plural } from '../ui/format.ts';
import { Column, TitleBar } from '../ui/page.tsx';
import { Segmented } from '../ui/segmented.tsx';
import type { Option } from '../ui/select.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { useAbsence } from './absence.ts';
import styles from './digest.module.css';
import { TreeSection } from './tree-section.tsx';

type Period = 'left' | 'hour' | 'day';

const HOUR_MS = 3_600_000;
const PERIODS: Option<Period>[] = [
  { value: 'left', label: 'Since you left' },
  { value: 'hour', label: 'Last hour' },
  { value: 'day', label: 'Last 24 hours' },
];

function summaryOf(digests: TreeDigest[]): string {
  const ended = digests.flatMap((digest) => digest.ended);
  const count = (state: string): number => ended.filter((each) => each.state === state).length;
  const files = digests.reduce((sum, digest) => sum + digest.files.length, 0);
  const retried = digests.flatMap((digest) => digest.retried).length;
  const retries = retried > 0 ? ` ${formatNumber(retried)} retried,` : '';
  return `${plural(count('done'), 'agent')} finished, ${formatNumber(count('failed'))} failed,${retries} ${plural(files, 'file')} changed, ${formatSpend(totalUsage(digests))}.`;
}

function StillWaiting(): ReactNode {
  const { length } = useNeeds();
  if (length === 0) return null;
  return (
    <Banner
      tone="attention"
      actions={
        <Button size="small" onPress={goToNextNeed}>
          Show
        </Button>
      }
    >
      {plural(length, 'thing still needs', 'things still need')} you.
    </Banner>
  );
}

export function DigestPage(): ReactNode {
  const leftAt = useAbsence((absence) => absence.leftAt);
  const unread = useAbsence((absence) => absence.unread);
  const [openedAt] = useState(Date.now);
  const [period, setPeriod] = useState<Period>(leftAt === undefined ? 'hour' : 'left');
  const since = { left: leftAt ?? openedAt, hour: openedAt - HOUR_MS, day: openedAt - 24 * HOUR_MS }[period];
  const digest = useCall('records.digest', { since }, { staleTime: 0 });
  useEffect(() => {
    if (unread) useAbsence.setState({ unread: false });
  }, [unread]);

  return (
    <>
      <TitleBar title="Since you left">
        <Segmented
          label="Period"
          options={PERIODS.filter(({ value }) => value !== 'left' || leftAt !== undefined)}
          value={period}
          onChange={setPeriod}
        />
      </TitleBar>
      <Refetcher name="records.digest" />
      <Loaded query={digest}>
        {(digests) => (
          <Column>
            {digests.length > 0 && (
              <p className={styles.summary}>
                <span>Since {formatTime(since)}:</span> {summaryOf(digests)}
              </p>
            )}
            <StillWaiting />
            {digests.map((each) => (
              <TreeSection key={each.treeId} {...each} since={since} />
            ))}
            {digests.length === 0 && (
              <EmptyState icon={History} title={`Nothing has happened since ${formatTime(since)}`}>
                What finishes, fails, changes and costs money while you are away is summed up here.
              </EmptyState>
            )}
          </Column>
        )}
      </Loaded>
    </>
  );
}
