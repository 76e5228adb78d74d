import { FolderOpen, GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WorktreeUse } from '#shared/landing.ts';
import { isAtWork } from '#shared/status.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { useSession } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { baseName, plural } from '../ui/format.ts';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { discard } from './actions.ts';
import { review } from './banners.tsx';
import styles from './dialogs.module.css';

function formatBytes(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

function Row({ sessionId, branch, path, bytes }: WorktreeUse): ReactNode {
  const session = useSession(sessionId);
  if (!session) return null;
  const working = isAtWork(session.status);
  const show = (): void => {
    closeOverlay();
    review(sessionId);
  };
  return (
    <li className={styles.worktree}>
      <div>
        <p className="truncate">{session.title}</p>
        <p className={styles.branch}>
          {baseName(session.project)} · {branch}
        </p>
      </div>
      <span className="figures">{formatBytes(bytes)}</span>
      <IconButton
        icon={FolderOpen}
        size="small"
        label="Show the folder"
        onPress={() => act('desktop.reveal', { path })}
      />
      <Button size="small" onPress={show}>
        Review
      </Button>
      <Button size="small" isDisabled={working} onPress={() => discard(session)}>
        {working ? 'Working' : 'Discard…'}
      </Button>
    </li>
  );
}

export function WorktreesPage(): ReactNode {
  const query = useCall('worktrees.list', {}, { staleTime: 0 });
  return (
    <Loaded query={query}>
      {(uses) =>
        uses.length === 0 ? (
          <EmptyState icon={GitBranch} title="No worktrees">
            An isolated session has one until its work lands or is discarded.
          </EmptyState>
        ) : (
          <>
            <p className={styles.lead}>
              {formatBytes(uses.reduce((sum, { bytes }) => sum + bytes, 0))} in {plural(uses.length, 'worktree')}. Each
              is removed when its work lands or is discarded, and never before.
            </p>
            <ul className={styles.files}>
              {uses.map((use) => (
                <Row key={use.sessionId} {...use} />
              ))}
            </ul>
          </>
        )
      }
    </Loaded>
  );
}
