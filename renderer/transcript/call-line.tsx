import { FileText, GitFork, type LucideIcon, Pencil, Search, SquareTerminal, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CallKind } from '#shared/calls.ts';
import { isActive } from '#shared/status.ts';
import type { EntryOf } from '#shared/transcript.ts';
import { type CallState, callLabel, callState } from '#shared/transcript-steps.ts';
import { DiffStat } from '../code/diff.tsx';
import { act } from '../state/act.ts';
import { useSessionValue } from '../state/sessions.ts';
import { Button } from '../ui/button.tsx';
import { formatDuration } from '../ui/format.ts';
import { CallBody } from './call-body.tsx';
import styles from './line.module.css';
import { Line } from './line.tsx';
import { useDisclosure, useScope } from './scope.ts';

const ICONS: Record<CallKind, LucideIcon> = {
  read: FileText,
  search: Search,
  edit: Pencil,
  command: SquareTerminal,
  delegate: GitFork,
  other: Wrench,
};

const VERDICTS: Record<CallState, string> = {
  ok: '',
  running: 'running',
  pending: 'waiting',
  error: 'failed',
  denied: 'denied',
  stopped: 'stopped',
  unknown: 'outcome unknown',
  skipped: 'not run',
};

export function CallLine({ entry }: { entry: EntryOf<'call'> }): ReactNode {
  const { sessionId, verbosity } = useScope();
  const { start, end, call } = entry;
  const state = useSessionValue(sessionId, ({ status }) => callState(entry, isActive(status))) ?? 'unknown';
  const inBackground = useSessionValue(sessionId, ({ commands }) => commands?.some(({ id }) => id === call.id));
  const disclosure = useDisclosure(entry.key, verbosity === 'high');
  const Icon = ICONS[start?.kind ?? 'other'];
  const exitCode = end?.detail?.kind === 'command' ? end.detail.exitCode : undefined;
  const verdict = inBackground ? 'in the background' : exitCode ? `exit ${exitCode}` : VERDICTS[state];
  const diffs = end?.detail?.kind === 'diffs' ? end.detail.diffs : [];
  const ms = start && end && state !== 'unknown' ? end.at - start.at : 0;
  // A call that was refused has no label, so the reason stands in for one.
  const reason = !start && state === 'error' ? end?.output.split('\n', 1)[0] : undefined;
  return (
    <Line
      icon={<Icon size={13} />}
      text={[callLabel(entry, state), reason].filter(Boolean).join(': ')}
      tone={state === 'error' || exitCode ? 'danger' : state === 'running' ? 'live' : undefined}
      facts={
        <>
          {diffs.length > 0 && (
            <DiffStat
              added={diffs.reduce((sum, { added }) => sum + added, 0)}
              removed={diffs.reduce((sum, { removed }) => sum + removed, 0)}
            />
          )}
          {verdict && <span className={styles.verdict}>{verdict}</span>}
          {ms >= 1000 && <span>{formatDuration(ms)}</span>}
        </>
      }
      actions={state === 'running' && <DetachButton entry={entry} />}
      disclosure={disclosure}
    >
      <CallBody entry={entry} running={state === 'running' || inBackground === true} />
    </Line>
  );
}

/** For a running call. Only a command that Coppice itself runs can be moved. */
export function DetachButton({ entry }: { entry: EntryOf<'call'> }): ReactNode {
  const { sessionId } = useScope();
  const ours = useSessionValue(sessionId, ({ external, elsewhere }) => !external && !elsewhere);
  if (!ours || entry.start?.kind !== 'command') return null;
  return (
    <Button variant="ghost" size="small" onPress={() => act('commands.detach', { sessionId, callId: entry.call.id })}>
      Move to background
    </Button>
  );
}
