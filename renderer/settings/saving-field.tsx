import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { messageOf } from '#shared/errors.ts';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';

interface SavingFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  mono?: boolean;
  multiline?: boolean;
  className?: string;
  /** A failure is shown at the field, which keeps its text. */
  onSave(text: string): Promise<void>;
}

/** Saves on Enter, on leaving the field, and when the dialog closes around it. */
export function SavingField({ value, multiline, onSave, ...props }: SavingFieldProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const [error, setError] = useState<string>();
  const sent = useRef<string>(undefined);
  const unsaved = (): boolean => typed !== undefined && typed !== value && typed !== sent.current;

  async function save(): Promise<void> {
    if (typed === value) setTyped(undefined);
    if (typed === undefined || !unsaved()) return;
    sent.current = typed;
    try {
      await onSave(typed);
      setTyped((now) => (now === typed ? undefined : now));
    } catch (failure) {
      setError(messageOf(failure));
    }
    sent.current = undefined;
  }

  const saveOnClose = useEffectEvent(async () => {
    try {
      if (typed !== undefined && unsaved()) await onSave(typed);
    } catch (failure) {
      toast(`“${props.label}” was not saved. ${messageOf(failure)}`, 'danger');
    }
  });
  useEffect(() => () => void saveOnClose(), []);

  function onKeyDown(event: KeyboardEvent & { continuePropagation(): void }): void {
    if (event.key === 'Enter' && !multiline && !event.nativeEvent.isComposing) void save();
    else event.continuePropagation();
  }

  function onChange(text: string): void {
    setTyped(text);
    setError(undefined);
  }

  const Field = multiline ? TextArea : TextField;
  return <Field hideLabel {...props} {...{ error, onChange, onKeyDown }} value={typed ?? value} onBlur={save} />;
}
