import { listOf, type WorktreeFact } from '#shared/landing.ts';
import type { Worktree } from './worktree.ts';

export const IN_WORKTREE = `# Your worktree
You work in a git worktree of your own, which began as a copy of your parent's files, uncommitted changes included. \
Your changes reach those files only when they are landed, which Coppice does: leave them uncommitted, and do not \
merge, rebase or switch branches. Never use \`git stash\`, which all worktrees share. Ignored files do not land. \
Servers that you start should listen on ports from $COPPICE_PORT to $COPPICE_PORT_LAST, which nobody else uses.`;

export function holdingsText({ copied = [], submodules = [], missing = [] }: Worktree, setup?: string): string {
  const sentences = [
    copied.length > 0
      ? `Of the files that git ignores, your worktree was given its own copies of ${listOf(copied)}, and no others.`
      : 'Your worktree was given none of the files that git ignores, such as build output.',
    submodules.length > 0 && `These submodules are filled, but changes in them cannot land: ${listOf(submodules)}.`,
    setup && `The set-up command \`${setup}\` has run in it.`,
    ...missing,
  ];
  return sentences.filter(Boolean).join(' ');
}

export const WORKTREE_BRIEFING = {
  from: 'engine',
  topic: 'worktree-briefing',
  title: 'Told how to work in a worktree',
  quiet: true,
} as const;

export const SHARED_STASH = `\`git stash\` is refused in a worktree: the stash is the user's, and all worktrees share it. \
To set changes aside, copy the files or save a patch outside the repository.`;

export function unlandedNote({ branch, unchanged }: WorktreeFact): string {
  if (unchanged) return `It changed no file in the worktree ${branch}.`;
  return `Its changes are in the worktree ${branch}, and have not landed yet.`;
}

export function collisionText(other: string, files: string[], startedFirst: boolean): string {
  const advice = startedFirst
    ? 'You were started first, so your work lands first. Keep your changes there as small as the task allows.'
    : 'Its work lands first. Move your changes away from those lines if you can, for example into a new file.';
  return `Your changes collide with those of "${other}", which works in another worktree, in ${listOf(files)}. ${advice}`;
}
