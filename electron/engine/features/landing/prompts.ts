import { describeLanding, type LandingEntry, type LandingResult, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { failureText } from '../checks/prompts.ts';

export const LAND_CHANGES = 'land_changes';

export const LAND_CHANGES_DESCRIPTION = `Bring the work of subagents that were started with isolation "worktree" into \
your files. They are merged in the order they were started, and the project's checks run on the result. \
What passes arrives as uncommitted changes. What conflicts or breaks the checks stays out and goes back to its author, \
who reports again when it is fixed: wait for that, then call this again. Never merge their branches yourself.`;

export const AGENT_CHANGES_DESCRIPTION = "Read the diff of a subagent's work, before or after it has landed.";

export const COPY_FAILS = 'It has passed on those very files before, so the copy lacks something that it needs.';
export const RED_OR_COPY_FAILS = 'Either it was failing already, or the copy lacks something that it needs.';

export const LANDED = {
  from: 'engine',
  topic: 'landing',
  title: 'Told that its work has landed',
  text: 'Your work so far has landed, so do not make it again. Further changes will land separately.',
  quiet: true,
} as const;

export function collisionText(one: Session, other: Session, files: string[]): string {
  return `Your subagents ${one.id} (${one.title}) and ${other.id} (${other.title}) have changed the same lines of \
${listOf(files)}. If that stays so, the one that lands second gets the conflict to resolve.`;
}

export function landingText(entries: readonly LandingEntry[]): string {
  const lines = entries.map(({ sessionId, title, verdict }) => {
    const line = `${title} (${sessionId}): ${describeLanding(verdict)}`;
    if (verdict.kind === 'landed') return `${line} Files: ${listOf(verdict.files, 20)}`;
    return verdict.kind === 'broke' ? `${line}\n${failureText(verdict.failure)}` : line;
  });
  return lines.join('\n');
}

export const HELD = 'The user will land it after their review: do not try again.';
export const NOT_SENT_BACK =
  'A failure that is not of the work was not sent back. Tell the user, rather than landing again.';
export const SENT_BACK = 'The authors of what conflicted or failed have the evidence, and will report again.';

export function unlandedBelowText(sessions: readonly Session[]): string {
  const names = sessions.map(({ id, title }) => `${title} (${id})`);
  return `Your subagents have not landed the work of their own subagents ${listOf(names)}, so it is not in your files. \
If you want it, send the one that started them a follow-up to land it, then call this again.`;
}

/** The files of a worktree that hold conflicts, and those of them whose version there was moved to `asidePath`. */
export interface Conflicts {
  all: string[];
  setAside: string[];
}

export function asidePath(path: string): string {
  return `${path}.coppice-yours`;
}

/** There are no `conflicts` if the worktree could not be brought up to date. */
export function sendBackText(verdict: LandingResult, conflicts: Conflicts | undefined): string {
  const paragraphs = [`Coppice tried to land your changes. ${describeLanding(verdict)}`];
  if (verdict.kind === 'broke') paragraphs.push(failureText(verdict.failure));
  if (conflicts) paragraphs.push('Your worktree now also holds everything that is in the files you land in.');
  if (conflicts?.all.length) {
    paragraphs.push(
      `Resolve the conflicts in ${listOf(conflicts.all, 30)}, keeping what both sides meant. The markers name \
the sides. A file without markers is binary, or was deleted or moved by one side: decide what should become of it.`,
    );
  }
  if (conflicts?.setAside.length) {
    paragraphs.push(
      `Where there can be no markers, the other side's version (or deletion) is in place, and yours is beside it: \
${listOf(conflicts.setAside.map(asidePath), 30)}. Move yours back, write a version that serves both, or delete yours. \
Until then your work stays out.`,
    );
  }
  paragraphs.push('Make your work fit with the rest, without undoing the rest or weakening tests. Then report again.');
  return paragraphs.join('\n\n');
}
