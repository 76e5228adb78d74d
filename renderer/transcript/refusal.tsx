import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { TextField } from '../ui/text-field.tsx';
import styles from './card.module.css';
import type { RequestForm } from './request-form.ts';

interface ActionsProps {
  form: RequestForm;
  /** The word for saying no, such as "Deny". */
  refusal: string;
  placeholder: string;
  children: ReactNode;
}

/** A request's buttons. The last one refuses, and first swaps them all for a field that takes the reason. */
export function ActionsWithRefusal({ form, refusal, placeholder, children }: ActionsProps): ReactNode {
  const { reason, change, answer } = form;
  const [cancelled, setCancelled] = useState(false);
  if (reason === undefined) {
    return (
      <div className={styles.actions}>
        {children}
        <Button autoFocus={cancelled} onPress={() => change({ reason: '' })}>
          {refusal}…
        </Button>
      </div>
    );
  }
  function cancel(): void {
    setCancelled(true);
    change({ reason: undefined });
  }
  return (
    <form
      className={styles.actions}
      onSubmit={(event) => {
        event.preventDefault();
        answer({ kind: 'deny', reason: reason.trim() || undefined });
      }}
    >
      <TextField
        autoFocus={reason === ''}
        hideLabel
        label="Reason"
        placeholder={placeholder}
        className={styles.field}
        value={reason}
        onChange={(text) => change({ reason: text })}
        onKeyDown={(event) => (event.key === 'Escape' ? cancel() : event.continuePropagation())}
      />
      <Button type="submit" variant="primary">
        {refusal}
      </Button>
      <Button variant="ghost" onPress={cancel}>
        Cancel
      </Button>
    </form>
  );
}
