import { type ReactNode, useState } from 'react';
import { tokensOf } from '#shared/usage.ts';
import { call } from '../state/bridge.ts';
import { useRollup } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { formatCost, formatNumber } from '../ui/format.ts';
import { TextField } from '../ui/text-field.tsx';
import { parseAmount } from './amount.ts';
import { useBudget } from './budget.ts';

export function BudgetDialog({ argument: treeId = '' }: { argument?: string }): ReactNode {
  const spent = useRollup(treeId);
  const current = useBudget(treeId);
  const [typed, setTyped] = useState<{ tokens?: string; usd?: string }>({});
  const tokensText = typed.tokens ?? (current?.tokens ? formatNumber(current.tokens) : '');
  const usdText = typed.usd ?? String(current?.usd ?? '');
  const tokens = parseAmount(tokensText);
  const usd = parseAmount(usdText);
  const budget = { tokens: tokens && Math.ceil(tokens), usd };

  return (
    <FormDialog
      title="Budget for this tree"
      action="Set budget"
      isValid={current !== undefined && !Number.isNaN(tokens) && !Number.isNaN(usd)}
      onSubmit={() => call('sessions.update', { sessionId: treeId, budget })}
      onClose={closeOverlay}
    >
      <p>The lead and all its subagents share these caps. The tree pauses before it would pass one.</p>
      <TextField
        label="Tokens"
        autoFocus
        placeholder="No cap"
        description={`Used so far: ${formatNumber(tokensOf(spent))}`}
        error={Number.isNaN(tokens) ? 'Write a number such as 500,000 or 2M.' : undefined}
        value={tokensText}
        onChange={(text) => setTyped({ ...typed, tokens: text })}
        onFocus={({ target }) => target.select()}
      />
      <TextField
        label="Dollars"
        placeholder="No cap"
        description={`Spent so far: ${formatCost(spent)}`}
        error={Number.isNaN(usd) ? 'Write an amount such as 5 or 2.50.' : undefined}
        value={usdText}
        onChange={(text) => setTyped({ ...typed, usd: text })}
      />
    </FormDialog>
  );
}
