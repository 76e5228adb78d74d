import type { ReactNode } from 'react';
import { type ContextFill, tokensOf } from '#shared/usage.ts';
import { useRollup } from '../state/sessions.ts';
import { useBudget } from '../steering/budget.ts';
import { formatCost, formatDollars, formatTokens } from '../ui/format.ts';
import { Meter } from '../ui/meter.tsx';
import styles from './details.module.css';

function Gauge({ text, ...meter }: { text: string; label: string; value: number; max: number }): ReactNode {
  return (
    <div className={styles.gauge}>
      <span className="figures">{text}</span>
      <Meter {...meter} />
    </div>
  );
}

export function BudgetGauges({ treeId }: { treeId: string }): ReactNode {
  const spent = useRollup(treeId);
  const { tokens, usd } = useBudget(treeId) ?? {};
  if (!tokens && !usd) return 'No cap';
  return (
    <>
      {tokens && (
        <Gauge
          label="Token budget"
          value={tokensOf(spent)}
          max={tokens}
          text={`${formatTokens(tokensOf(spent))} of ${formatTokens(tokens)} tokens`}
        />
      )}
      {usd && (
        <Gauge
          label="Dollar budget"
          value={spent.usd}
          max={usd}
          text={`${formatCost(spent)} of ${formatDollars(usd)}`}
        />
      )}
    </>
  );
}

export function ContextGauge({ context: { tokens, limit } }: { context: ContextFill }): ReactNode {
  if (!limit) return `${formatTokens(tokens)} tokens; the limit is unknown`;
  return (
    <Gauge
      label="Context"
      value={tokens}
      max={limit}
      text={`${formatTokens(tokens)} of ${formatTokens(limit)} tokens`}
    />
  );
}
