import type { ReviewFile } from '#shared/landing.ts';
import { type PatchLine, parsePatch } from '../code/patch.ts';

export interface LineComment {
  id: string;
  path: string;
  /** The line as it was when the comment was begun. */
  line: PatchLine;
  text: string;
}

export function numberOf({ before, after }: PatchLine): number {
  return after ?? before ?? 0;
}

export function isOn({ line }: LineComment, other: PatchLine): boolean {
  return line.after === other.after && numberOf(line) === numberOf(other) && line.text === other.text;
}

/** The comments whose line is no longer in the diff. They are still shown, and still sent. */
export function outdated(comments: readonly LineComment[], files: readonly ReviewFile[]): LineComment[] {
  const commented = files.filter(({ path }) => comments.some((comment) => comment.path === path));
  const shown = commented.map(({ path, patch }) => ({ path, lines: parsePatch(patch).flatMap((hunk) => hunk.lines) }));
  return comments.filter(
    (comment) => !shown.some(({ path, lines }) => path === comment.path && lines.some((line) => isOn(comment, line))),
  );
}

/** The one message that carries a batch to its author. */
export function reviewMessage(comments: readonly LineComment[]): string {
  const sorted = comments.toSorted((a, b) => a.path.localeCompare(b.path) || numberOf(a.line) - numberOf(b.line));
  const entries = sorted.map(({ path, line, text }) => {
    const where = `${path}:${numberOf(line)}${line.kind === 'removed' ? ' (a line that you removed)' : ''}`;
    return `${where}\n> ${line.text.trim().slice(0, 200)}\n${text.trim()}`;
  });
  return ['Review comments. Address each one, then say what you did.', ...entries].join('\n\n');
}
