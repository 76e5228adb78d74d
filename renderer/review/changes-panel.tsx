import { FileDiff, GitBranch, GitMerge, ListTree, Maximize2, Server } from 'lucide-react';
import { type ReactNode, useMemo, useRef } from 'react';
import { type Changes, hasLanded, type ReviewFile } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { DiffStat } from '../code/diff.tsx';
import type { SessionProps } from '../feature.ts';
import { useCall } from '../state/query.ts';
import { useSession } from '../state/sessions.ts';
import { closeOverlay, openOverlay, useOverlay } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { plural } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { ChecksBadge } from './checks-badge.tsx';
import { CommentBox } from './comment-box.tsx';
import { outdated } from './comments.ts';
import { DiffList, type DiffListHandle } from './diff-list.tsx';
import styles from './panel.module.css';
import { PanelActions } from './panel-actions.tsx';
import { useComments, useReview } from './review-state.ts';

const LAYOUTS = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Split' },
] as const;

function NoChanges({ session, place }: { session: Session; place: Changes['place'] }): ReactNode {
  const state = session.worktree?.state;
  const landed = hasLanded(session);
  if (landed || state === 'discarded') {
    const where = session.parentId ? 'its parent’s files' : 'the project';
    return (
      <EmptyState icon={GitMerge} title={landed ? 'Landed' : 'Discarded'}>
        {landed && `This work is now in ${where}. `}
        {session.worktree?.kept
          ? 'The worktree is kept for files that cannot land, or for a command that ran in it, until you discard it.'
          : 'A new message starts a new worktree.'}
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={FileDiff} title="No changes">
      What this session changes shows here, to review and comment on.
      {place === 'folder' && ' Outside a git repository, changes made by commands are not tracked.'}
    </EmptyState>
  );
}

interface ToolbarProps {
  files: ReviewFile[];
  onShow(path: string): void;
  onWiden?(): void;
}

function Toolbar({ files, onShow, onWiden }: ToolbarProps): ReactNode {
  const layout = useReview((state) => state.layout);
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  const viewed = files.filter((file) => file.viewed).length;
  const trigger = (
    <Button variant="ghost" size="small" icon={ListTree}>
      {plural(files.length, 'file')}
    </Button>
  );
  return (
    <div className={styles.toolbar}>
      <Menu trigger={trigger} placement="bottom start">
        {files.map(({ path }) => (
          <MenuItem key={path} onAction={() => onShow(path)}>
            {path}
          </MenuItem>
        ))}
      </Menu>
      <div className={styles.totals}>
        <DiffStat added={sum('added')} removed={sum('removed')} />
        <span className={styles.quiet}>{viewed > 0 && `${viewed} viewed`}</span>
      </div>
      <Segmented
        label="Diff layout"
        options={LAYOUTS}
        value={layout}
        onChange={(value) => useReview.setState({ layout: value })}
      />
      {onWiden && <IconButton icon={Maximize2} size="small" label="Review in a wide view" onPress={onWiden} />}
    </div>
  );
}

function OutdatedComments({ sessionId, files }: { sessionId: string; files: ReviewFile[] }): ReactNode {
  const comments = useComments(sessionId);
  const strays = useMemo(() => outdated(comments, files), [comments, files]);
  return (
    <div className={styles.strays}>
      {strays.map((comment) => (
        <CommentBox key={comment.id} sessionId={sessionId} comment={comment} outdated />
      ))}
    </div>
  );
}

function Review({ session, wide }: SessionProps & { wide?: boolean }): ReactNode {
  const query = useCall('changes.list', { sessionId: session.id }, { staleTime: 0 });
  const list = useRef<DiffListHandle>(null);
  return (
    <Loaded query={query}>
      {({ place, branch, files }) => (
        <div key={session.id} className={styles.panel}>
          {(branch || session.checks) && (
            <div className={styles.place}>
              {branch && <GitBranch size={13} />}
              <span className={styles.quiet} title={branch}>
                {branch}
              </span>
              <ChecksBadge session={session} place="panel" />
            </div>
          )}
          {files.length > 0 && (
            <Toolbar
              files={files}
              onWiden={wide ? undefined : () => openOverlay('changes', session.id)}
              onShow={(path) => list.current?.showFile(path)}
            />
          )}
          <OutdatedComments sessionId={session.id} files={files} />
          {files.length > 0 ? (
            <DiffList ref={list} sessionId={session.id} files={files} />
          ) : (
            <NoChanges session={session} place={place} />
          )}
          <PanelActions session={session} changes={{ place, files }} />
        </div>
      )}
    </Loaded>
  );
}

/** It makes way for the wide view, so that no comment has two fields. */
export function ChangesPanel({ session }: SessionProps): ReactNode {
  const wide = useOverlay('changes');
  const remoteFolder = session.external?.remoteFolder;
  if (!remoteFolder) return !wide && <Review session={session} />;
  return (
    <EmptyState icon={Server} title="On another machine">
      Its changes stay in {remoteFolder}. To review them here, have it commit them to a branch, and fetch that.
    </EmptyState>
  );
}

export function ChangesDialog({ argument }: { argument?: string }): ReactNode {
  const session = useSession(argument);
  return (
    session && (
      <Dialog title={`Changes: ${session.title}`} size="full" onClose={closeOverlay}>
        <Review session={session} wide />
      </Dialog>
    )
  );
}
