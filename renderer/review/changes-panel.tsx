import {
  ArrowLeft,
  ChevronDown,
  ChevronUp,
  FileDiff,
  GitBranch,
  GitMerge,
  Maximize2,
  Server,
  SquarePen,
} from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { hasLanded } from '#shared/landing.ts';
import type { Review, ReviewGroup } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import type { SessionProps } from '../feature.ts';
import { useCall } from '../state/query.ts';
import { getSession, useSession, useSubtreeIds } from '../state/sessions.ts';
import { closeOverlay, openOverlay, openSession, useOverlay } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { IN_BROWSER } from '../ui/screen.ts';
import { Segmented } from '../ui/segmented.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { openInEditor } from './actions.ts';
import { ChecksBadge } from './checks-badge.tsx';
import { CommentBox } from './comment-box.tsx';
import { outdated } from './comments.ts';
import { DiffList } from './diff-list.tsx';
import { TotalStat } from './group-head.tsx';
import { FileMenu, Outline } from './outline.tsx';
import styles from './panel.module.css';
import { PanelActions } from './panel-actions.tsx';
import { stepReview, usePlace } from './place.ts';
import { countWritten, reportUnsent, useComments, useReview } from './review-state.ts';
import { ServerButtons } from './worktree-actions.tsx';

const LAYOUTS = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Split' },
] as const;

/** What has become of the session's worktree, once its work has left it. */
function fateOf(session: Session, groups: ReviewGroup[]): string | undefined {
  const { parentId, worktree } = session;
  if (!hasLanded(session) && worktree?.state !== 'discarded') return undefined;
  const where = groups.some(({ state }) => state === 'past')
    ? 'This is the work as it landed. It has since been committed, reverted or landed further.'
    : `This work is now in ${parentId ? 'its parent’s files' : 'the project'}.`;
  const next = worktree?.kept
    ? 'The worktree is kept for files that cannot land, or for a command that ran in it, until you discard it.'
    : 'A new message starts a new worktree.';
  return hasLanded(session) ? `${where} ${next}` : next;
}

function NoChanges({ session, place }: { session: Session; place: Review['place'] }): ReactNode {
  const fate = fateOf(session, []);
  return fate ? (
    <EmptyState icon={GitMerge} title={hasLanded(session) ? 'Landed' : 'Discarded'}>
      {fate}
    </EmptyState>
  ) : (
    <EmptyState icon={FileDiff} title="No changes">
      What this session and its subagents change shows here, to review and comment on.
      {place === 'folder' && ' Outside a git repository, changes made by commands are not tracked.'}
    </EmptyState>
  );
}

function Place({ session, review, wide }: SessionProps & { review: Review; wide?: boolean }): ReactNode {
  const { id } = session;
  const { branch, place, groups } = review;
  return (
    <div className={styles.place}>
      {branch && <GitBranch size={13} />}
      <span className={styles.quiet} title={branch}>
        {branch}
      </span>
      <span className={styles.badges}>
        <ChecksBadge session={session} place="panel" />
      </span>
      {place === 'worktree' && <ServerButtons sessionId={id} />}
      {!IN_BROWSER && (
        <IconButton
          icon={SquarePen}
          size="small"
          label="Open the folder in the editor"
          onPress={() => openInEditor(id)}
        />
      )}
      {!wide && groups.length > 0 && (
        <IconButton
          icon={Maximize2}
          size="small"
          label="Review in a wide view"
          onPress={() => openOverlay('changes', id)}
        />
      )}
    </div>
  );
}

function Toolbar({ groups }: { groups: ReviewGroup[] }): ReactNode {
  const layout = useReview((state) => state.layout);
  const files = groups.flatMap((group) => group.files);
  const viewed = files.filter((file) => file.viewed).length;
  const stop = groups.length > 1 ? 'agent' : 'file';
  return (
    <div className={styles.toolbar}>
      <FileMenu groups={groups} />
      <div className={styles.totals}>
        <TotalStat files={files} />
        <span className={styles.quiet}>{viewed > 0 && `${viewed} viewed`}</span>
      </div>
      <IconButton
        icon={ChevronUp}
        size="small"
        label={`Previous ${stop}`}
        shortcut="Mod+["
        onPress={() => stepReview(-1)}
      />
      <IconButton
        icon={ChevronDown}
        size="small"
        label={`Next ${stop}`}
        shortcut="Mod+]"
        onPress={() => stepReview(1)}
      />
      <Segmented
        label="Diff layout"
        options={LAYOUTS}
        value={layout}
        onChange={(value) => useReview.setState({ layout: value })}
      />
    </div>
  );
}

function OutdatedComments({ sessionId, groups }: { sessionId: string; groups: ReviewGroup[] }): ReactNode {
  const comments = useComments(sessionId);
  const strays = useMemo(() => {
    const files = groups.flatMap((group) => (group.sessionId === sessionId ? group.files : []));
    return outdated(comments, files);
  }, [comments, groups, sessionId]);
  // The engine's count may be of comments that are gone, as when the window's storage was cleared.
  useEffect(() => {
    const { unsentComments = 0, elsewhere } = getSession(sessionId) ?? {};
    if (!elsewhere && unsentComments !== countWritten(useReview.getState(), sessionId)) reportUnsent(sessionId);
  }, [sessionId]);
  return strays.map((comment) => <CommentBox key={comment.id} sessionId={sessionId} comment={comment} outdated />);
}

function ReviewView({ session, wide }: SessionProps & { wide?: boolean }): ReactNode {
  const query = useCall('changes.review', { sessionId: session.id }, { staleTime: 0 });
  const authors = useSubtreeIds(session.id);
  return (
    <Loaded query={query}>
      {(review) => {
        const { groups } = review;
        const fate = groups.length > 0 && fateOf(session, groups);
        return (
          <div key={session.id} className={styles.columns}>
            {wide && groups.length > 0 && <Outline groups={groups} />}
            <div className={styles.panel}>
              <Place session={session} review={review} wide={wide} />
              {fate && <p className={styles.fate}>{fate}</p>}
              {groups.length > 0 && <Toolbar groups={groups} />}
              <div className={styles.strays}>
                {authors.map((id) => (
                  <OutdatedComments key={id} sessionId={id} groups={groups} />
                ))}
              </div>
              {groups.length > 0 ? (
                <DiffList reviewId={session.id} groups={groups} />
              ) : (
                <NoChanges session={session} place={review.place} />
              )}
              <PanelActions session={session} review={review} />
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

/** It makes way for the wide view, so that no comment has two fields. */
export function ChangesPanel({ session: shown }: SessionProps): ReactNode {
  const wide = useOverlay('changes');
  const session = useSession(usePlace(({ detour }) => detour?.reviewId)) ?? shown;
  const remoteFolder = session.external?.remoteFolder;
  if (wide) return null;
  if (remoteFolder && !session.isolation) {
    return (
      <EmptyState icon={Server} title="On another machine">
        {session.external?.nested && session.cwd !== session.project
          ? 'Its changes come back with those of its parent.'
          : `Its changes stay in ${remoteFolder}. To review them here, have it commit them to a branch, and fetch that.`}
      </EmptyState>
    );
  }
  return (
    <>
      {session.id !== shown.id && (
        <Button
          variant="ghost"
          size="small"
          icon={ArrowLeft}
          className={styles.back}
          onPress={() => openSession(session.id)}
        >
          <span className="truncate">Back to {session.title}</span>
        </Button>
      )}
      <ReviewView session={session} />
    </>
  );
}

export function ChangesDialog({ argument }: { argument?: string }): ReactNode {
  const session = useSession(argument);
  return (
    session && (
      <Dialog title={`Changes: ${session.title}`} size="full" onClose={closeOverlay}>
        <ReviewView session={session} wide />
      </Dialog>
    )
  );
}
