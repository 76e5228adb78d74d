import { ChartColumn } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DailySpending } from '#shared/api/spending.ts';
import { dayOf, startOfDay } from '#shared/days.ts';
import { totalUsage, type Usage } from '#shared/usage.ts';
import { Refetcher } from '../state/paced-refetch.ts';
import { useCall } from '../state/query.ts';
import { openOverlay } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { baseName, formatCost, formatDollars, formatUsedTokens } from '../ui/format.ts';
import { Meter } from '../ui/meter.tsx';
import { Column, TitleBar } from '../ui/page.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { useDailyBudget } from './daily-budget.tsx';
import { DayChart } from './day-chart.tsx';
import { formatDay, MEASURES, type Measure, totalsBy } from './measures.ts';
import styles from './usage.module.css';

const PERIODS = ['7', '30', '90'].map((value) => ({ value, label: `${value} days` }));
const MEASURE_OPTIONS = [
  { value: 'cost', label: 'Cost' },
  { value: 'tokens', label: 'Tokens' },
] as const;
const GROUPS = [
  { key: 'project', title: 'Project', name: baseName },
  { key: 'model', title: 'Model', name: (model: string): string => model || 'Not named' },
  { key: 'agent', title: 'Agent', name: String },
] as const;

function formatSaving({ savedUsd = 0 }: Usage): string {
  return `${savedUsd <= -0.005 ? '−' : ''}${formatDollars(savedUsd > -0.005 ? Math.max(0, savedUsd) : -savedUsd)}`;
}

function Figure({ label, value, children }: { label: string; value: string; children?: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd className={styles.value}>{value}</dd>
      {children && <dd className={styles.note}>{children}</dd>}
    </div>
  );
}

function Figures({ period, total, today }: { period: string; total: Usage; today: Usage }): ReactNode {
  const cap = useDailyBudget();
  return (
    <dl className={styles.figures}>
      <Figure label={period} value={formatCost(total)}>
        {formatUsedTokens(total)} tokens
      </Figure>
      <Figure label="Saved by the cache" value={formatSaving(total)}>
        {Math.round((100 * total.cached) / (total.input || 1))}% of input was cached
      </Figure>
      <Figure label="Today" value={`${formatCost(today)}${cap ? ` of ${formatDollars(cap)}` : ''}`}>
        {cap && <Meter label="Daily budget" value={today.usd} max={cap} />}
        <Button size="small" onPress={() => openOverlay('daily-budget')}>
          {cap ? 'Change…' : 'Set a daily budget…'}
        </Button>
      </Figure>
    </dl>
  );
}

function Breakdown({ rows, measure }: { rows: DailySpending[]; measure: Measure }): ReactNode {
  const whole = measure.of(totalUsage(rows)) || 1;
  return GROUPS.map(({ key, title, name }) => (
    <table key={key} className={styles.table} aria-label={`By ${key}`}>
      <thead>
        <tr>
          <th>{title}</th>
          <th>Share</th>
          <th>Tokens</th>
          <th>Cache saved</th>
          <th>Cost</th>
        </tr>
      </thead>
      <tbody>
        {[...totalsBy(rows, key)]
          .sort(([, a], [, b]) => measure.of(b) - measure.of(a))
          .map(([value, usage]) => (
            <tr key={value}>
              <th scope="row" title={value} className="truncate">
                {name(value)}
              </th>
              <td>
                <Meter label="Share" plain value={measure.of(usage)} max={whole} />
              </td>
              <td>{formatUsedTokens(usage)}</td>
              <td>{formatSaving(usage)}</td>
              <td>{formatCost(usage)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  ));
}

export function UsagePage(): ReactNode {
  const [period, setPeriod] = useState('30');
  const [picked, setPicked] = useState<keyof typeof MEASURES>();
  const [chosen, setChosen] = useState<string>();
  const days = Array.from({ length: Number(period) }, (_, at) =>
    dayOf(startOfDay(Date.now(), at + 1 - Number(period))),
  );
  const spending = useCall('spending.list', { from: days[0] ?? '' }, { staleTime: 0, keepPrevious: true });
  const measure = picked ?? (spending.data?.length && totalUsage(spending.data).usd === 0 ? 'tokens' : 'cost');
  const day = days.find((each) => each === chosen);

  return (
    <>
      <TitleBar title="Usage">
        <Segmented label="Measure" options={MEASURE_OPTIONS} value={measure} onChange={setPicked} />
        <Segmented label="Period" options={PERIODS} value={period} onChange={setPeriod} />
      </TitleBar>
      <Refetcher name="spending.list" />
      <Loaded query={spending}>
        {(all) => {
          const rows = day ? all.filter((row) => row.day === day) : all;
          const today = totalUsage(all.filter((row) => row.day === days.at(-1)));
          return (
            <Column>
              <Figures period={day ? formatDay(day) : `Last ${period} days`} total={totalUsage(rows)} today={today} />
              {all.length > 0 && (
                <DayChart
                  days={days}
                  totals={totalsBy(all, 'day')}
                  measure={MEASURES[measure]}
                  chosen={day}
                  onChoose={setChosen}
                />
              )}
              {rows.length > 0 ? (
                <Breakdown rows={rows} measure={MEASURES[measure]} />
              ) : (
                <EmptyState icon={ChartColumn} title="Nothing was spent in this time">
                  What agents cost is kept here by day, also after their sessions are deleted.
                </EmptyState>
              )}
            </Column>
          );
        }}
      </Loaded>
    </>
  );
}
