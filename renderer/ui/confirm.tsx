import type { ReactNode } from 'react';
import { create } from 'zustand';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

interface Confirmation {
  title: string;
  body: ReactNode;
  /** The label of the button that agrees, such as "Delete". */
  action: string;
  danger?: boolean;
}

const useAsked = create<{ asked?: Confirmation & { settle(agreed: boolean): void } }>(() => ({}));

/** Resolves to whether the person agreed. */
export function confirm(confirmation: Confirmation): Promise<boolean> {
  useAsked.getState().asked?.settle(false);
  return new Promise((resolve) => {
    const settle = (agreed: boolean): void => {
      useAsked.setState({ asked: undefined });
      resolve(agreed);
    };
    useAsked.setState({ asked: { ...confirmation, settle } });
  });
}

export function Confirmations(): ReactNode {
  const { asked } = useAsked();
  if (!asked) return null;
  const { title, body, action, danger, settle } = asked;
  const footer = (
    <>
      <Button autoFocus={danger} onPress={() => settle(false)}>
        Cancel
      </Button>
      <Button autoFocus={!danger} variant={danger ? 'danger' : 'primary'} onPress={() => settle(true)}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} role="alertdialog" footer={footer} onClose={() => settle(false)}>
      <div>{body}</div>
    </Dialog>
  );
}
