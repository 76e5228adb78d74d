import { type ReactNode, useState } from 'react';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import type { GoalRequest } from './goal-argument.ts';

export async function startGoal(sessionId: string, { text, check }: GoalRequest): Promise<void> {
  await call('goal.set', { sessionId, text, check });
  await call('sessions.send', { sessionId, text });
}

export function GoalDialog({ argument: sessionId = '' }: { argument?: string }): ReactNode {
  const goal = useSession(sessionId)?.goal;
  const [text, setText] = useState(goal?.text ?? '');
  const [check, setCheck] = useState(goal?.check ?? '');
  const start = (): Promise<void> => startGoal(sessionId, { text, check: check.trim() || undefined });
  return (
    <FormDialog title="Set a goal" action="Start" isValid={text.trim() !== ''} onSubmit={start} onClose={closeOverlay}>
      <TextArea label="Goal" autoFocus value={text} onChange={setText} />
      <TextField
        label="Check command"
        mono
        placeholder="npm test"
        description="The session keeps going until this exits 0. Without one, a model judges, and the result is labelled unchecked."
        value={check}
        onChange={setCheck}
      />
    </FormDialog>
  );
}
