import { type ReactNode, useState } from 'react';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { useSessionValue } from '../state/sessions.ts';
import { closeOverlay, openOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { Checkbox } from '../ui/toggle.tsx';

export const SET_UP_CHECKS = 'set-up-checks';

export function setUpChecks(sessionId: string): void {
  openOverlay(SET_UP_CHECKS, sessionId);
}

function Form({ sessionId, ...start }: { sessionId: string; checks: string[]; setup?: string }): ReactNode {
  const [lines, setLines] = useState(start.checks.join('\n'));
  const [setup, setSetup] = useState(start.setup ?? '');
  const [shared, setShared] = useState(false);
  const checks = lines.split('\n').flatMap((line) => line.trim() || []);
  return (
    <FormDialog
      title="Set up checks"
      action="Save and try"
      isValid={checks.length > 0}
      onSubmit={() => call('proposals.accept', { sessionId, checks, setup: setup.trim() || undefined, shared })}
      onClose={closeOverlay}
    >
      <TextArea
        mono
        autoFocus
        label="Checks"
        description="One a line. Work counts as checked when all exit 0."
        placeholder="For example: npm test"
        value={lines}
        onChange={setLines}
      />
      <TextField
        mono
        label="Worktree set-up"
        description="Optional. Runs in each new worktree, which already has a copy of your dependencies."
        value={setup}
        onChange={setSetup}
      />
      <Checkbox isSelected={shared} onChange={setShared}>
        Write them to .coppice/config.jsonc, for everyone on the project
      </Checkbox>
    </FormDialog>
  );
}

export function SetUpDialog({ argument: sessionId = '' }: { argument?: string }): ReactNode {
  const project = useSessionValue(sessionId, (session) => session.project);
  const input = project ? { project } : undefined;
  const proposal = useCall('proposals.get', input).data?.proposal;
  const settings = useCall('settings.get', input).data?.settings;
  if (!proposal || !settings) return null;
  const { checks, setup } = settings.checks.length > 0 ? { ...settings, ...settings.worktrees } : proposal;
  return <Form sessionId={sessionId} checks={checks} setup={setup} />;
}
