import { type ReactNode, useState } from 'react';
import type { Plan } from '#shared/requests.ts';
import type { PermissionMode } from '#shared/settings.ts';
import { call } from '../state/bridge.ts';
import { useSessionValue } from '../state/sessions.ts';
import { Button } from '../ui/button.tsx';
import { AddDialog } from './add-dialog.tsx';
import { listOfPlan } from './task-list.ts';

interface Props {
  plan: Plan;
  sessionId?: string;
  /** The mode to work in, for a tree that is planning. */
  mode?: PermissionMode;
  onQueued(): void;
}

export function RunAsTasks({ plan, sessionId, mode, onQueued }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const project = useSessionValue(sessionId, (session) => (session.parentId ? undefined : session.project));
  if (!sessionId || !project) return null;
  const around = async (add: () => Promise<void>): Promise<void> => {
    if (mode) await call('sessions.update', { sessionId, mode });
    await add();
    onQueued();
  };
  return (
    <>
      <Button onPress={() => setOpen(true)}>Run as tasks…</Button>
      {open && (
        <AddDialog
          project={project}
          treeId={sessionId}
          text={listOfPlan(plan)}
          around={around}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
