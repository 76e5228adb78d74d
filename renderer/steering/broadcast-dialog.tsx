import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Fault } from '#shared/errors.ts';
import { call } from '../state/bridge.ts';
import { useRollup } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { plural } from '../ui/format.ts';
import { TextArea } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';

function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.closest('form')?.requestSubmit();
}

export function BroadcastDialog({ argument: sessionId = '' }: { argument?: string }): ReactNode {
  const { running } = useRollup(sessionId);
  const [text, setText] = useState('');

  async function send(): Promise<void> {
    const count = await call('sessions.broadcast', { sessionId, text });
    if (count === 0) throw new Fault('No child is running any more, so nothing was sent.');
    toast(`Sent to ${plural(count, 'agent')}.`);
  }

  return (
    <FormDialog
      title="Message all running children"
      action={`Send to ${plural(running, 'agent')}`}
      isValid={text.trim() !== ''}
      onSubmit={send}
      onClose={closeOverlay}
    >
      <TextArea
        label="Message to the children"
        hideLabel
        autoFocus
        description="Each reads it before its next step, and its parent is told."
        value={text}
        onChange={setText}
        onKeyDown={(event) => {
          event.continuePropagation();
          submitOnEnter(event);
        }}
      />
    </FormDialog>
  );
}
