import { Coins, Megaphone, Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { isActive } from '#shared/status.ts';
import { tokensOf } from '#shared/usage.ts';
import { BudgetGauges } from '../details/gauges.tsx';
import { act } from '../state/act.ts';
import { subtreeOf } from '../state/session-index.ts';
import { useRollup, useSessions, useSessionValue, useSubtreeIds } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { formatCost, formatNumber } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { type ShownState, STATUS_WORDS, shownState } from '../ui/status-words.ts';
import { AgentRow } from './agent-row.tsx';
import styles from './overview.module.css';

const COUNTED: ShownState[] = [
  'needs-you',
  'failed',
  'done-failing',
  'interrupted',
  'paused',
  'retrying',
  'working',
  'waiting',
  'queued',
  'stopped',
  'done',
];

function Counts({ treeId }: { treeId: string }): ReactNode {
  const kinds = useSessions(useShallow((index) => subtreeOf(index, treeId).slice(1).map(shownState)));
  return (
    <ul className={styles.counts} aria-label="Subagents by state">
      {COUNTED.filter((kind) => kinds.includes(kind)).map((kind) => (
        <li key={kind}>
          <StatusIcon kind={kind} />
          <b>{kinds.filter((each) => each === kind).length}</b>{' '}
          {kind === 'needs-you' ? 'waiting for you' : STATUS_WORDS[kind].toLowerCase()}
        </li>
      ))}
    </ul>
  );
}

function Totals({ treeId }: { treeId: string }): ReactNode {
  const total = useRollup(treeId);
  return (
    <dl className={styles.totals}>
      <div>
        <dt>Subagents</dt>
        <dd>
          {total.done} <small>of {total.descendants} done</small>
        </dd>
      </div>
      <div>
        <dt>Tokens</dt>
        <dd>
          {total.estimated && '~'}
          {formatNumber(tokensOf(total))}{' '}
          {total.cached > 0 && <small>{Math.round((100 * total.cached) / total.input)}% cached</small>}
        </dd>
      </div>
      <div>
        <dt>Cost</dt>
        <dd>{formatCost(total)}</dd>
      </div>
      <div>
        <dt>Budget</dt>
        <dd className={styles.budget}>
          <BudgetGauges treeId={treeId} />
        </dd>
      </div>
    </dl>
  );
}

function Controls({ treeId }: { treeId: string }): ReactNode {
  const { running } = useRollup(treeId);
  const root = useSessionValue(treeId, ({ pause, status, elsewhere }) => ({
    pause,
    elsewhere,
    active: isActive(status),
  }));
  if (!root || root.elsewhere) return null;
  return (
    <div className={styles.controls}>
      <Button size="small" icon={Megaphone} isDisabled={running === 0} onPress={() => openOverlay('broadcast', treeId)}>
        Message all…
      </Button>
      <Button
        size="small"
        icon={Pause}
        isDisabled={root.pause !== undefined || (running === 0 && !root.active)}
        onPress={() => act('sessions.pause', { sessionId: treeId })}
      >
        Pause
      </Button>
      <Button size="small" icon={Coins} onPress={() => openOverlay('budget', treeId)}>
        Budget…
      </Button>
    </div>
  );
}

export function Overview({ treeId }: { treeId: string }): ReactNode {
  const ids = useSubtreeIds(treeId);
  return (
    <div className={styles.overview}>
      <Totals treeId={treeId} />
      <div className={styles.strip}>
        <Counts treeId={treeId} />
        <Controls treeId={treeId} />
      </div>
      <table className={styles.table} aria-label="Agents">
        <thead>
          <tr>
            <th className={styles.name}>Agent</th>
            <th className={styles.state}>State</th>
            <th className={styles.doing}>Doing</th>
            <th className={styles.silent}>Silent</th>
            <th className={styles.time}>Time</th>
            <th className={styles.context}>Context</th>
            <th className={styles.figure}>Tokens</th>
            <th className={styles.figure}>Cost</th>
          </tr>
        </thead>
        <tbody>
          {ids.map((id) => (
            <AgentRow key={id} id={id} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
