import { type ReactNode, useState } from 'react';
import { readAmount } from '../settings/parse-amount.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextField } from '../ui/text-field.tsx';

export function useDailyBudget(): number | undefined {
  return useCall('settings.get', {}).data?.settings.budget.dailyUsd;
}

export function DailyBudgetDialog(): ReactNode {
  const current = useDailyBudget();
  const [typed, setTyped] = useState<string>();
  const text = typed ?? String(current ?? '');
  const { value, error } = readAmount(text, { fractional: true });
  return (
    <FormDialog
      title="Daily budget"
      action="Set budget"
      isValid={typed !== undefined && !error}
      onSubmit={() => call('settings.set', { path: ['budget', 'dailyUsd'], value })}
      onClose={closeOverlay}
    >
      <p>
        All trees share this cap, in every window and terminal. Work that it pauses goes on at midnight, or when you
        raise it.
      </p>
      <TextField
        label="Dollars a day"
        autoFocus
        placeholder="No cap"
        error={error}
        value={text}
        onChange={setTyped}
        onFocus={({ target }) => target.select()}
      />
    </FormDialog>
  );
}
