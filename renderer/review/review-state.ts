import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { PatchLine } from '../code/patch.ts';
import { act } from '../state/act.ts';
import { type LineComment, reviewMessage } from './comments.ts';
import type { Layout } from './diff-items.ts';

interface ReviewState {
  layout: Layout;
  commitEach?: boolean;
  /** Unsent comments by session. Each keystroke is kept, since scrolling unmounts the field. */
  comments: Record<string, LineComment[] | undefined>;
  editing?: string;
}

export const useReview = create<ReviewState>()(
  persist((): ReviewState => ({ layout: 'unified', comments: {} }), { name: 'coppice.review' }),
);

const NONE: LineComment[] = [];

export function useComments(sessionId: string): LineComment[] {
  return useReview(({ comments }) => comments[sessionId] ?? NONE);
}

export function countWritten({ comments }: ReviewState, sessionId: string): number {
  return comments[sessionId]?.filter(isWritten).length ?? 0;
}

/** The engine holds back the landing of a session whose comments are unsent. */
export function reportUnsent(sessionId: string): void {
  void act('changes.unsent', { sessionId, comments: countWritten(useReview.getState(), sessionId) });
}

function change(sessionId: string, edit: (comments: LineComment[]) => LineComment[]): void {
  const before = countWritten(useReview.getState(), sessionId);
  useReview.setState(({ comments }) => {
    const edited = edit(comments[sessionId] ?? NONE);
    return { comments: { ...comments, [sessionId]: edited.length > 0 ? edited : undefined } };
  });
  if (countWritten(useReview.getState(), sessionId) !== before) reportUnsent(sessionId);
}

export function isWritten({ text }: LineComment): boolean {
  return text.trim() !== '';
}

/** Opens one comment's field, or none. A comment that was left empty goes. */
export function editComment(sessionId: string, id: string | undefined): void {
  change(sessionId, (comments) => comments.filter((comment) => isWritten(comment) || comment.id === id));
  useReview.setState({ editing: id });
}

export function beginComment(sessionId: string, path: string, line: PatchLine): void {
  const id = crypto.randomUUID();
  change(sessionId, (comments) => [...comments, { id, path, line, text: '' }]);
  editComment(sessionId, id);
}

export function writeComment(sessionId: string, id: string, text: string): void {
  change(sessionId, (comments) => comments.map((comment) => (comment.id === id ? { ...comment, text } : comment)));
}

export function removeComment(sessionId: string, id: string): void {
  change(sessionId, (comments) => comments.filter((comment) => comment.id !== id));
}

/** The comments are kept until the engine has the message. */
export async function sendComments(sessionId: string): Promise<void> {
  const batch = (useReview.getState().comments[sessionId] ?? NONE).filter(isWritten);
  if (await act('sessions.send', { sessionId, text: reviewMessage(batch) })) {
    change(sessionId, (comments) => comments.filter((comment) => !batch.includes(comment)));
  }
}
