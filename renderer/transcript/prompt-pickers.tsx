import type { ReactNode } from 'react';
import type { PromptEntry } from '#shared/api/sessions.ts';
import { messageOf } from '#shared/errors.ts';
import { changeDraft } from '../composer/drafts.ts';
import { promptAt } from '../composer/history.ts';
import { attempt } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { closeOverlay, openSession } from '../state/view.ts';
import { Age } from '../ui/age.tsx';
import { Picker, PickerRow } from '../ui/picker.tsx';
import { forkAt } from './prompt.tsx';

export function JumpPicker({ argument: sessionId }: { argument?: string }): ReactNode {
  if (!sessionId) return null;
  return (
    <PromptPicker label="Jump to message" sessionId={sessionId} onPick={(index) => openSession(sessionId, { index })} />
  );
}

/** The argument is the session's id, and then any words that were typed after `/fork`. Those go back if nothing is picked. */
export function ForkPicker({ argument = '' }: { argument?: string }): ReactNode {
  const [, sessionId, words = ''] = /^(\S+) ?(.*)$/s.exec(argument) ?? [];
  if (!sessionId) return null;
  const fork = (index: number): unknown => {
    if (words) changeDraft(sessionId, { text: '' });
    return attempt(async () => forkAt(sessionId, index, (await promptAt(sessionId, index))?.images, words));
  };
  const close = (): void => {
    closeOverlay();
    if (words) changeDraft(sessionId, { text: `/fork ${words}` });
  };
  return <PromptPicker label="Fork from message" sessionId={sessionId} onPick={fork} onClose={close} />;
}

const textOf = ({ text }: PromptEntry): string => text;

function PromptPicker(props: {
  label: string;
  sessionId: string;
  onPick(index: number): void;
  onClose?(): void;
}): ReactNode {
  const { label, sessionId, onPick, onClose = closeOverlay } = props;
  const prompts = useCall('transcript.prompts', { sessionId }, { staleTime: 0 });
  const none = prompts.data?.length === 0 ? 'This session has no messages yet.' : undefined;
  return (
    <Picker
      label={label}
      placeholder={`${label}…`}
      items={prompts.data ?? []}
      keyOf={({ index }) => index}
      textOf={textOf}
      empty={prompts.isError ? messageOf(prompts.error) : prompts.isPending ? 'Loading…' : none}
      onPick={({ index }) => onPick(index)}
      onClose={onClose}
    >
      {({ text, at }) => <PickerRow hint={<Age at={at} />}>{text || 'An image'}</PickerRow>}
    </Picker>
  );
}
