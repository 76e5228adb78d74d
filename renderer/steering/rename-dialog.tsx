import { type ReactNode, useState } from 'react';
import { call } from '../state/bridge.ts';
import { getSession } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextField } from '../ui/text-field.tsx';

export function RenameDialog({ argument: sessionId = '' }: { argument?: string }): ReactNode {
  const [title, setTitle] = useState(getSession(sessionId)?.title ?? '');
  return (
    <FormDialog
      title="Rename session"
      action="Rename"
      isValid={title.trim() !== ''}
      onSubmit={() => call('sessions.update', { sessionId, title })}
      onClose={closeOverlay}
    >
      <TextField
        label="Title"
        hideLabel
        autoFocus
        maxLength={200}
        value={title}
        onChange={setTitle}
        onFocus={({ target }) => target.select()}
      />
    </FormDialog>
  );
}
