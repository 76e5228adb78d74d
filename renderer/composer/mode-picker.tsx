import { Box, NotebookPen, Shield, ShieldCheck, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '#shared/session.ts';
import type { PermissionMode } from '#shared/settings.ts';
import { useSandboxProblem } from '../sandbox/unavailable.tsx';
import { useCall } from '../state/query.ts';
import { openOverlay } from '../state/view.ts';
import { type Option, Select } from '../ui/select.tsx';

/** From the strictest to the loosest. */
export const MODES: Option<PermissionMode>[] = [
  { value: 'plan', label: 'Plan only', description: 'Agents read and plan, and change nothing' },
  { value: 'ask', label: 'Ask first', description: 'Edits and commands wait for your approval' },
  { value: 'edits', label: 'Allow edits', description: 'Edits in the project and read-only commands go ahead' },
  { value: 'sandbox', label: 'Sandbox', description: 'Edits and commands go ahead, confined to the project' },
  { value: 'auto', label: 'Allow all', description: 'Whatever no rule denies goes ahead' },
];

const ICONS = { plan: NotebookPen, ask: Shield, edits: ShieldCheck, sandbox: Box, auto: ShieldOff };

interface ModePickerProps {
  project: string;
  /** The choices from the root down to the session. A session is never looser than those above it. */
  choices: readonly Session['mode'][];
  onChange(mode: PermissionMode): void;
}

export function ModePicker({ project, choices, onChange }: ModePickerProps): ReactNode {
  const fallback = useCall('settings.get', { project }).data?.settings.permissions.mode;
  const chain = [choices[0] ?? fallback, ...choices.slice(1)];
  const strictest = (modes: Session['mode'][]): number => MODES.findIndex(({ value }) => modes.includes(value));
  const problem = useSandboxProblem();
  const chosen = MODES[strictest(chain)]?.value;
  const mode = chosen === 'sandbox' && problem ? 'edits' : chosen;
  const offered = (chain.length > 1 ? MODES.slice(0, strictest(chain.slice(0, -1)) + 1) : MODES).map((option) =>
    option.value === 'sandbox' && problem
      ? { ...option, description: 'Not available here. Choose it to see why' }
      : option,
  );
  return (
    <Select
      hideLabel
      label="Permission mode"
      placeholder="Permissions"
      variant="ghost"
      size="small"
      icon={mode && ICONS[mode]}
      options={offered}
      value={mode}
      onChange={(next) => (next === 'sandbox' && problem ? openOverlay('settings', 'sandbox') : onChange(next))}
    />
  );
}
