import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextField } from '../ui/text-field.tsx';

const useAsked = create<{ settle?(path: string | undefined): void }>(() => ({}));

/** A browser's own picker would show this device's folders, not the server's. */
export function askForFolder(): Promise<string | undefined> {
  useAsked.getState().settle?.(undefined);
  return new Promise((settle) => useAsked.setState({ settle }));
}

export function FolderDialog(): ReactNode {
  const { settle } = useAsked();
  const [path, setPath] = useState('');
  if (!settle) return null;
  const close = (): void => {
    settle(undefined);
    useAsked.setState({ settle: undefined });
  };
  return (
    <FormDialog
      title="Open folder"
      action="Open"
      isValid={path.trim() !== ''}
      onSubmit={async () => settle(path.trim())}
      onClose={close}
    >
      <TextField mono autoFocus label="Its full path on the server" value={path} onChange={setPath} />
    </FormDialog>
  );
}
