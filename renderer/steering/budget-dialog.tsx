import { type ReactNode, useState } from 'react';
import { tokensOf } from '#shared/usage.ts';
import { readAmount } from '../settings/parse-amount.ts';
import { call } from '../state/bridge.ts';
import { getSession, useRollup } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { formatCost, formatNumber } from '../ui/format.ts';
import { TextField } from '../ui/text-field.tsx';
import { DailyBudgetDialog } from '../usage/daily-budget.tsx';
import { useBudget } from './budget.ts';

/** Offers the cap that holds the tree up, which may be the daily one. */
export function BudgetDialog({ argument: treeId = '' }: { argument?: string }): ReactNode {
  const [pause] = useState(() => getSession(treeId)?.pause);
  return pause?.reason === 'budget' && pause.until ? <DailyBudgetDialog /> : <TreeBudgetDialog treeId={treeId} />;
}

function reached(cap: number | undefined, used: number): string {
  return cap !== undefined && cap <= used ? '. That is over this cap, so the tree cannot go on.' : '';
}

function TreeBudgetDialog({ treeId }: { treeId: string }): ReactNode {
  const spent = useRollup(treeId);
  const current = useBudget(treeId);
  const [typed, setTyped] = useState<{ tokens?: string; usd?: string }>({});
  const tokensText = typed.tokens ?? (current?.tokens ? formatNumber(current.tokens) : '');
  const usdText = typed.usd ?? String(current?.usd ?? '');
  const tokens = readAmount(tokensText);
  const usd = readAmount(usdText, { fractional: true });
  const budget = { tokens: tokens.value, usd: usd.value };

  return (
    <FormDialog
      title="Budget for this tree"
      action="Set budget"
      isValid={current !== undefined && !tokens.error && !usd.error}
      onSubmit={() => call('sessions.update', { sessionId: treeId, budget })}
      onClose={closeOverlay}
    >
      <p>The lead and all its subagents share these caps. The tree pauses before it would pass one.</p>
      <TextField
        label="Tokens"
        autoFocus
        placeholder="No cap"
        description={`Used so far: ${formatNumber(tokensOf(spent))}${reached(tokens.value, tokensOf(spent))}`}
        error={tokens.error}
        value={tokensText}
        onChange={(text) => setTyped({ ...typed, tokens: text })}
        onFocus={({ target }) => target.select()}
      />
      <TextField
        label="Dollars"
        placeholder="No cap"
        description={`Spent so far: ${formatCost(spent)}${reached(usd.value, spent.usd)}`}
        error={usd.error}
        value={usdText}
        onChange={(text) => setTyped({ ...typed, usd: text })}
      />
    </FormDialog>
  );
}
