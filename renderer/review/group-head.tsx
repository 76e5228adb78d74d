import { ChevronDown, ChevronRight, Ellipsis, MessageSquare, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ReviewedFile, ReviewGroup } from '#shared/review.ts';
import { DiffStat } from '../code/diff.tsx';
import { useSubtree } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { IN_BROWSER } from '../ui/screen.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState } from '../ui/status-words.ts';
import { land, openInEditor } from './actions.ts';
import { ChecksBadge } from './checks-badge.tsx';
import styles from './diff.module.css';
import { GROUP_STATES } from './words.ts';
import { ServerButtons, WorktreeItems, whyBusy } from './worktree-actions.tsx';

export function TotalStat({ files }: { files: ReviewedFile[] }): ReactNode {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return <DiffStat added={sum('added')} removed={sum('removed')} />;
}

interface GroupHeadProps {
  /** The session under review, whose own worktree has its buttons in the panel. */
  reviewId: string;
  group: ReviewGroup;
  open: boolean;
  onFold(open: boolean): void;
}

export function GroupHead({ reviewId, group, open, onFold }: GroupHeadProps): ReactNode {
  const { sessionId, holderId, state, files, problem } = group;
  const subtree = useSubtree(sessionId);
  const [session] = subtree;
  if (!session) return null;
  const Chevron = open ? ChevronDown : ChevronRight;
  const ownsWorktree = state === 'unlanded' && sessionId === holderId && sessionId !== reviewId;
  const busy = whyBusy(subtree);
  const { unsentComments, collisions } = session;
  const held = unsentComments && `Held for ${plural(unsentComments, 'unsent comment')}`;
  const standing = problem ?? ((ownsWorktree && (busy ?? held)) || GROUP_STATES[state]);
  const viewed = files.filter((file) => file.viewed).length;
  return (
    <fieldset className={styles.group} aria-label={`Changes of ${session.title}`}>
      <button type="button" className={styles.author} aria-expanded={open} onClick={() => onFold(!open)}>
        <Chevron size={14} />
        <span className={styles.byline}>
          <StatusIcon kind={shownState(session)} />
          <b className="truncate" title={session.title}>
            {session.title}
          </b>
          {ownsWorktree && <ChecksBadge session={session} place="tree" />}
        </span>
        <span className={styles.standing}>
          <span className="truncate" title={standing} data-state={problem ? 'problem' : state}>
            {standing}
          </span>
          {ownsWorktree && collisions && <span data-state="problem">Collides</span>}
          <span className={styles.count}>
            {viewed > 0 ? `${viewed} of ${files.length} viewed` : plural(files.length, 'file')}
          </span>
          <TotalStat files={files} />
        </span>
      </button>
      {ownsWorktree && <ServerButtons sessionId={sessionId} />}
      {ownsWorktree && (
        <Button
          size="small"
          aria-label={`Land ${session.title}`}
          isDisabled={Boolean(busy ?? held ?? problem)}
          onPress={() => land([sessionId])}
        >
          Land
        </Button>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} size="small" label={`Actions on ${session.title}`} />}>
        <MenuItem icon={MessageSquare} onAction={() => openSession(sessionId)}>
          Go to the session
        </MenuItem>
        {!IN_BROWSER && (
          <MenuItem icon={SquarePen} onAction={() => openInEditor(holderId)}>
            Open the folder in the editor
          </MenuItem>
        )}
        {ownsWorktree && <WorktreeItems session={session} busy={busy !== undefined} changed={!problem} />}
      </Menu>
    </fieldset>
  );
}
