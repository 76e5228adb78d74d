import type { ReactNode } from 'react';
import type { Usage } from '#shared/usage.ts';
import type { SessionProps } from '../feature.ts';
import { useCall } from '../state/query.ts';
import { useRollup } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { formatCost, formatDollars, formatNumber, formatTime } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState } from '../ui/status-words.ts';
import { WorkedTime } from '../ui/worked-time.tsx';
import { Captures } from './captures.tsx';
import styles from './details.module.css';
import { BudgetGauges, ContextGauge } from './gauges.tsx';

interface UsageRow {
  name: string;
  format(usage: Usage): string;
  /** Without it, the row is always shown. */
  applies?(total: Usage): boolean;
}

const USAGE_ROWS: UsageRow[] = [
  { name: 'Input', format: ({ input }) => formatNumber(input) },
  {
    name: 'Read from cache',
    format: ({ input, cached }) =>
      `${formatNumber(cached)}${cached ? ` (${Math.floor((100 * cached) / input)}%)` : ''}`,
  },
  {
    name: 'Written to cache',
    format: ({ written = 0 }) => formatNumber(written),
    applies: ({ written }) => Boolean(written),
  },
  { name: 'Output', format: ({ output }) => formatNumber(output) },
  { name: 'Cost', format: formatCost },
  {
    name: 'Saved by cache',
    format: ({ savedUsd = 0 }) => (savedUsd < 0 ? `${formatDollars(-savedUsd)} extra` : formatDollars(savedUsd)),
    applies: ({ savedUsd }) => Boolean(savedUsd),
  },
];

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function UsageTable({ session }: SessionProps): ReactNode {
  const total = useRollup(session.id);
  const hasChildren = total.descendants > 0;
  return (
    <section>
      <table className={styles.usage}>
        <thead>
          <tr>
            <th>
              <h3>Usage</h3>
            </th>
            <th>This agent</th>
            {hasChildren && <th>With children</th>}
          </tr>
        </thead>
        <tbody>
          {USAGE_ROWS.filter(({ applies }) => applies?.(total) ?? true).map(({ name, format }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{format(session.usage)}</td>
              {hasChildren && <td>{format(total)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      {total.estimated && <p className={styles.note}>Some counts are estimates, because the provider sent none.</p>}
      {total.unpriced && (
        <p className={styles.note}>
          A model has no known price, or an external agent reports no cost. A model can be given a price in the
          settings.
        </p>
      )}
    </section>
  );
}

export function DetailsPanel({ session }: SessionProps): ReactNode {
  const { data } = useCall('settings.get', { project: session.project });
  return (
    <div className={styles.details}>
      <dl className={styles.facts}>
        <Fact name="State">
          <StatusIcon kind={shownState(session)} withWord />
        </Fact>
        <Fact name="Agent">{session.agent}</Fact>
        <Fact name="Model">
          {session.external
            ? (session.external.model ?? 'Chosen by the agent')
            : (session.model ?? data?.settings.model)}
        </Fact>
        <Fact name="Folder">{session.external?.remoteFolder ?? session.cwd}</Fact>
        <Fact name="Started">{formatTime(session.createdAt)}</Fact>
        <Fact name="Worked">
          <WorkedTime session={session} />
        </Fact>
        {session.context && (
          <Fact name="Context">
            <ContextGauge context={session.context} />
          </Fact>
        )}
        <Fact name="Id">
          <code>{session.id}</code>
        </Fact>
      </dl>
      <UsageTable session={session} />
      <section>
        <div className={styles.heading}>
          <h3>Budget of the tree</h3>
          <Button
            variant="ghost"
            size="small"
            isDisabled={session.elsewhere}
            onPress={() => openOverlay('budget', session.treeId)}
          >
            Change…
          </Button>
        </div>
        <BudgetGauges treeId={session.treeId} />
      </section>
      <Captures session={session} />
    </div>
  );
}
