import { Ellipsis, GitCommitHorizontal, GitMerge, GitPullRequest, ListChecks, Send, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Changes } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isAtWork } from '#shared/status.ts';
import { act } from '../state/act.ts';
import { useSubtree } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { discard, land, landUnchecked, runChecks } from './actions.ts';
import styles from './panel.module.css';
import { isWritten, sendComments, useComments } from './review-state.ts';

function SendComments({ sessionId, count }: { sessionId: string; count: number }): ReactNode {
  const [sending, setSending] = useState(false);
  const send = (): void => {
    setSending(true);
    void sendComments(sessionId).then(() => setSending(false));
  };
  return (
    <Button variant="primary" icon={Send} isDisabled={sending} onPress={send}>
      Send {plural(count, 'comment')}
    </Button>
  );
}

/** Why the changes cannot be landed, committed or discarded now. A background command is no reason. */
function whyBusy({ id, elsewhere, worktree }: Session, subtree: Session[]): string | undefined {
  if (elsewhere) return 'Runs in another process';
  if (worktree?.state === 'landing') return `Landing: ${worktree.progress ?? 'started by its parent'}`;
  const worker = subtree.find(({ status }) => isAtWork(status));
  return worker && (worker.id === id ? 'Still working' : `${worker.title} is still working`);
}

export function PanelActions({ session, changes }: { session: Session; changes: Changes }): ReactNode {
  const { id, worktree } = session;
  const comments = useComments(id).filter(isWritten).length;
  const isolated = changes.place === 'worktree';
  const changed = changes.files.length > 0;
  const committable = !session.parentId && changes.place !== 'folder';
  const landing = worktree?.state === 'landing';
  const reason = whyBusy(session, useSubtree(id));
  const busy = reason !== undefined;
  if (!changed && !isolated && !committable && comments === 0) return null;
  return (
    <div className={styles.actions}>
      <Menu placement="top start" trigger={<IconButton icon={Ellipsis} label="More actions on these changes" />}>
        <MenuItem icon={ListChecks} onAction={() => runChecks(session)}>
          Run checks
        </MenuItem>
        {committable && (
          <MenuItem icon={GitPullRequest} isDisabled={busy} onAction={() => openOverlay('pull-request', id)}>
            Open a pull request…
          </MenuItem>
        )}
        {isolated && (
          <MenuItem icon={GitMerge} isDisabled={busy || !changed} onAction={() => landUnchecked(session)}>
            Land without checks…
          </MenuItem>
        )}
        {isolated && (
          <MenuItem icon={Trash2} danger isDisabled={busy} onAction={() => discard(session)}>
            Discard…
          </MenuItem>
        )}
      </Menu>
      {reason && (changed || isolated) && (
        <span className={styles.quiet} title={reason}>
          {reason}
        </span>
      )}
      {worktree?.progress && <Button onPress={() => act('worktrees.stopLanding', { sessionId: id })}>Stop</Button>}
      {committable && changed && (
        <Button icon={GitCommitHorizontal} isDisabled={busy} onPress={() => openOverlay('commit', id)}>
          Commit…
        </Button>
      )}
      {isolated && changed && (
        <Button
          variant={comments > 0 ? 'secondary' : 'primary'}
          icon={GitMerge}
          isDisabled={busy}
          onPress={() => land([id])}
        >
          {landing ? 'Landing…' : 'Land'}
        </Button>
      )}
      {comments > 0 && <SendComments sessionId={id} count={comments} />}
    </div>
  );
}
