import {
  ChevronDown,
  ChevronUp,
  FileDiff,
  GitBranch,
  GitCommitHorizontal,
  GitMerge,
  GitPullRequest,
  Hand,
  ListChecks,
  Play,
  Redo2,
  SquarePen,
  Trash2,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Fault } from '#shared/errors.ts';
import { hasWorktree } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Command, NewSessionControlProps, WindowFeature } from '../feature.ts';
import { call } from '../state/bridge.ts';
import { openOverlay, useView } from '../state/view.ts';
import { overlay } from '../ui/overlay.tsx';
import { IN_BROWSER } from '../ui/screen.ts';
import { Checkbox } from '../ui/toggle.tsx';
import { discard, land, openInEditor, openServer, runChecks } from './actions.ts';
import { CheckingBanner, CollisionBanners, LandingBanner, NoticeOutsideEdits, RedoBanner } from './banners.tsx';
import { ChangesDialog, ChangesPanel } from './changes-panel.tsx';
import { ChecksBadge, WorktreeBadge } from './checks-badge.tsx';
import { CommitDialog, PullRequestDialog } from './commit-dialog.tsx';
import { stepReview } from './place.ts';
import { openRewind, RewindAction, RewindDialog, redo } from './rewind-dialog.tsx';
import { WorktreesPage } from './worktrees-page.tsx';

async function rewindLastPrompt({ id: sessionId }: Session): Promise<void> {
  const [last] = await call('transcript.prompts', { sessionId });
  if (!last) throw new Fault('This session has no prompt to rewind to.');
  openRewind({ sessionId, index: last.index });
}

function onSession(
  command: Pick<Command, 'id' | 'title' | 'icon' | 'shortcut'>,
  run: (session: Session) => unknown,
  when?: (session: Session) => boolean,
): Command {
  return {
    ...command,
    when: ({ session }) => session !== undefined && (when?.(session) ?? true),
    run: ({ session }) => session && run(session),
  };
}

const isRoot = ({ parentId }: Session): boolean => !parentId;

const isReviewing = (): boolean => useView.getState().panel === 'changes';

function HoldChoice({ options, onChange }: NewSessionControlProps): ReactNode {
  return (
    <Checkbox
      isSelected={options.holdLandings === true}
      onChange={(hold) => onChange({ holdLandings: hold || undefined })}
    >
      Hold landings for my review
    </Checkbox>
  );
}

export const feature: WindowFeature = {
  panels: [{ id: 'changes', order: 20, title: 'Changes', icon: FileDiff, component: ChangesPanel }],
  settingsPages: [{ id: 'worktrees', order: 45, title: 'Worktrees', icon: GitBranch, component: WorktreesPage }],
  badges: [
    { id: 'checks', component: ChecksBadge },
    { id: 'worktree', component: WorktreeBadge },
  ],
  sessionBanners: [
    { id: 'landing', component: LandingBanner },
    { id: 'collisions', component: CollisionBanners },
    { id: 'checking', component: CheckingBanner },
    { id: 'redo', component: RedoBanner },
    { id: 'outside-edits', component: NoticeOutsideEdits },
  ],
  overlays: [
    overlay('changes', ChangesDialog),
    overlay('rewind', RewindDialog),
    overlay('commit', CommitDialog),
    overlay('pull-request', PullRequestDialog),
  ],
  newSessionControls: [{ id: 'hold', component: HoldChoice }],
  promptActions: [{ id: 'rewind', component: RewindAction }],
  slashCommands: [
    { name: 'rewind', description: 'Take back the changes made since the last prompt', run: rewindLastPrompt },
  ],
  commands: [
    onSession(
      { id: 'land', title: 'Land this session’s changes', icon: GitMerge },
      ({ id }) => land([id]),
      hasWorktree,
    ),
    onSession({ id: 'discard', title: 'Discard this worktree…', icon: Trash2 }, discard, hasWorktree),
    onSession(
      { id: 'review.next', title: 'Next in the review', icon: ChevronDown, shortcut: 'Mod+]' },
      () => stepReview(1),
      isReviewing,
    ),
    onSession(
      { id: 'review.previous', title: 'Previous in the review', icon: ChevronUp, shortcut: 'Mod+[' },
      () => stepReview(-1),
      isReviewing,
    ),
    onSession(
      { id: 'review.hold', title: 'Hold landings for my review', icon: Hand },
      ({ id }) => call('changes.hold', { sessionId: id, hold: true }),
      (session) => isRoot(session) && !session.holdLandings,
    ),
    onSession(
      { id: 'review.release', title: 'Let agents land work again', icon: Hand },
      ({ id }) => call('changes.hold', { sessionId: id, hold: false }),
      ({ holdLandings }) => holdLandings === true,
    ),
    onSession(
      { id: 'editor.open', title: 'Open the folder in the editor', icon: SquarePen },
      ({ id }) => openInEditor(id),
      () => !IN_BROWSER,
    ),
    onSession({ id: 'server.open', title: 'Open the dev server', icon: Play }, ({ id }) => openServer(id), hasWorktree),
    onSession({ id: 'run-checks', title: 'Run checks', icon: ListChecks }, runChecks),
    onSession(
      { id: 'commit', title: 'Commit…', icon: GitCommitHorizontal },
      ({ id }) => openOverlay('commit', id),
      isRoot,
    ),
    onSession(
      { id: 'pull-request', title: 'Open a pull request…', icon: GitPullRequest },
      ({ id }) => openOverlay('pull-request', id),
      isRoot,
    ),
    onSession({ id: 'rewind', title: 'Rewind files to the last prompt…', icon: Undo2 }, rewindLastPrompt),
    onSession(
      { id: 'redo', title: 'Redo the rewound changes', icon: Redo2 },
      ({ id }) => redo(id),
      (session) => session.redo !== undefined,
    ),
  ],
};
