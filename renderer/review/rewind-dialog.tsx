import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { refresh, useCall } from '../state/query.ts';
import { closeOverlay, openOverlay } from '../state/view.ts';
import { IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { plural } from '../ui/format.ts';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { seenAs } from './actions.ts';
import styles from './dialogs.module.css';
import { FileChoice, useChoice } from './file-choice.tsx';
import { oncePerClick } from './once.ts';

interface Prompt {
  sessionId: string;
  index: number;
}

export function openRewind({ sessionId, index }: Prompt): void {
  openOverlay('rewind', `${sessionId} ${index}`);
}

export const redo = oncePerClick((sessionId: string) => act('rewind.redo', { sessionId }));

export function RewindAction(prompt: Prompt): ReactNode {
  return <IconButton icon={Undo2} size="small" label="Rewind files to here" onPress={() => openRewind(prompt)} />;
}

export function RewindDialog({ argument = '' }: { argument?: string }): ReactNode {
  const [sessionId = '', position] = argument.split(' ');
  const index = Number(position);
  const preview = useCall('rewind.preview', { sessionId, index }, { staleTime: 0 });
  const choice = useChoice(preview.data);
  const files = choice.chosen.map(seenAs);
  const rewind = (): Promise<void> =>
    call('rewind.apply', { sessionId, index, files }).catch(async (error: unknown) => {
      await refresh('rewind');
      throw error;
    });
  return (
    <FormDialog
      title="Rewind files"
      size="medium"
      action={`Rewind ${plural(files.length, 'file')}`}
      isValid={files.length > 0 && !preview.isFetching}
      onSubmit={rewind}
      onClose={closeOverlay}
    >
      <p className={styles.lead}>
        Takes back what this session and its subagents changed from that prompt on, and keeps what others changed. The
        conversation, ignored files and files over 10 MB stay as they are. You can redo it.
      </p>
      <Loaded query={preview}>
        {(all) =>
          all.length > 0 ? (
            <FileChoice files={all} choice={choice} />
          ) : (
            <EmptyState icon={Undo2} title="There is nothing to rewind" />
          )
        }
      </Loaded>
    </FormDialog>
  );
}
