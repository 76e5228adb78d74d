import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionProps } from '../feature.ts';
import { useSubtree } from '../state/sessions.ts';
import { EmptyState } from '../ui/states.tsx';
import styles from './commands.module.css';
import { RunningCommand } from './running-command.tsx';

/** The background commands of the session's whole tree. */
export function CommandsPanel({ session }: SessionProps): ReactNode {
  const running = useSubtree(session.treeId)
    .flatMap((owner) => (owner.commands ?? []).map((command) => ({ owner, command })))
    .sort((a, b) => a.command.startedAt - b.command.startedAt);
  if (running.length === 0) {
    return (
      <EmptyState icon={Activity} title="No background commands">
        Servers, watchers and long jobs that agents leave running show here, with their output.
      </EmptyState>
    );
  }
  return (
    <ul className={styles.list} aria-label="Background commands">
      {running.map(({ owner, command }) => (
        <RunningCommand key={command.id} owner={owner} command={command} />
      ))}
    </ul>
  );
}
