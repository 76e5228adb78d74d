import { type ReactNode, useId, useState } from 'react';
import { messageOf } from '#shared/errors.ts';
import { Banner } from './banner.tsx';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

interface FormDialogProps {
  title: string;
  /** The label of the button that submits. */
  action: string;
  isValid: boolean;
  size?: 'small' | 'medium';
  /** A failure is shown in the dialog, which keeps what was typed. */
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** A button that is disabled while it has the focus drops it out of the dialog, where Escape is not heard. */
function keepFocus(failure: HTMLElement | null): void {
  if (!document.activeElement?.matches('input, textarea')) failure?.focus();
}

export function FormDialog({ title, action, isValid, size, onSubmit, onClose, children }: FormDialogProps): ReactNode {
  const id = useId();
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string>();

  async function submit(): Promise<void> {
    if (busy || !isValid) return;
    setBusy(true);
    try {
      await onSubmit();
      onClose();
    } catch (error) {
      setFailure(messageOf(error));
      setBusy(false);
    }
  }

  const footer = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button type="submit" form={id} variant="primary" isDisabled={!isValid} isPending={busy}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} size={size} footer={footer} onClose={onClose}>
      <form
        id={id}
        style={{ display: 'contents' }}
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        {children}
      </form>
      {failure && (
        <div key={failure} ref={keepFocus} tabIndex={-1}>
          <Banner tone="danger">{failure}</Banner>
        </div>
      )}
    </Dialog>
  );
}
