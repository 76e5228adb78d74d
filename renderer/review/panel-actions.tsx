import { Ellipsis, GitCommitHorizontal, GitMerge, GitPullRequest, ListChecks, Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Review } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { act } from '../state/act.ts';
import { useSubtree } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { Switch } from '../ui/toggle.tsx';
import { land, runChecks } from './actions.ts';
import { isReadyToLand } from './banners.tsx';
import styles from './panel.module.css';
import { countWritten, sendComments, useReview } from './review-state.ts';
import { WorktreeItems, whyBusy } from './worktree-actions.tsx';

/** Each author gets its own comments, as one message. */
function SendComments({ tree, count }: { tree: Session[]; count: number }): ReactNode {
  const [sending, setSending] = useState(false);
  const send = async (): Promise<void> => {
    setSending(true);
    await Promise.all(
      tree.filter(({ id }) => countWritten(useReview.getState(), id)).map(({ id }) => sendComments(id)),
    );
    setSending(false);
  };
  return (
    <Button variant="primary" icon={Send} isDisabled={sending} onPress={send}>
      Send {plural(count, 'comment')}
    </Button>
  );
}

function HoldSwitch({ tree: [root, ...below] }: { tree: Session[] }): ReactNode {
  if (!root || root.parentId || root.external) return null;
  if (!root.holdLandings && !isActive(root.status) && !below.some(({ isolation }) => isolation)) return null;
  return (
    <div className={styles.hold}>
      <Switch
        isSelected={root.holdLandings === true}
        isDisabled={root.elsewhere}
        onChange={(hold) => act('changes.hold', { sessionId: root.id, hold })}
      >
        Hold landings for my review
      </Switch>
    </div>
  );
}

export function PanelActions({ session, review }: { session: Session; review: Review }): ReactNode {
  const { id, worktree } = session;
  const tree = useSubtree(id);
  const comments = useReview((state) => tree.reduce((sum, one) => sum + countWritten(state, one.id), 0));
  const isolated = review.place === 'worktree';
  const changed = review.groups.some(({ holderId }) => holderId === id);
  const committable = !session.parentId && review.place !== 'folder';
  const children = tree.filter(({ parentId }) => parentId === id);
  const ready = children.filter((child) => isReadyToLand(child) && !child.unsentComments);
  const landingBelow = children.find((child) => child.worktree?.state === 'landing');
  const reason = whyBusy(tree) ?? (landingBelow && whyBusy([landingBelow]));
  const busy = reason !== undefined;
  const held = isolated && changed && session.unsentComments ? 'Unsent comments hold its landing' : undefined;
  const said = (changed || isolated || landingBelow) && (reason ?? held);
  const main = comments > 0 ? 'comments' : ready.length > 0 ? 'children' : isolated ? 'land' : 'commit';
  const variantOf = (action: typeof main): 'primary' | 'secondary' => (action === main ? 'primary' : 'secondary');
  if (!changed && !isolated && !committable && comments + ready.length === 0) return null;
  return (
    <div className={styles.footer}>
      <HoldSwitch tree={tree} />
      {said && <p className={styles.reason}>{said}</p>}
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
          {isolated && <WorktreeItems session={session} busy={busy} changed={changed} />}
        </Menu>
        {worktree?.progress && <Button onPress={() => act('worktrees.stopLanding', { sessionId: id })}>Stop</Button>}
        {committable && changed && (
          <Button
            variant={variantOf('commit')}
            icon={GitCommitHorizontal}
            isDisabled={busy}
            onPress={() => openOverlay('commit', id)}
          >
            Commit…
          </Button>
        )}
        {ready.length > 0 && (
          <Button
            variant={variantOf('children')}
            icon={GitMerge}
            isDisabled={session.elsewhere || landingBelow !== undefined}
            onPress={() => land(ready.map((child) => child.id))}
          >
            Land {plural(ready.length, 'subagent')}
          </Button>
        )}
        {isolated && changed && (
          <Button
            variant={variantOf('land')}
            icon={GitMerge}
            isDisabled={busy || Boolean(held)}
            onPress={() => land([id])}
          >
            {worktree?.state === 'landing' ? 'Landing…' : 'Land'}
          </Button>
        )}
        {comments > 0 && <SendComments tree={tree} count={comments} />}
      </div>
    </div>
  );
}
