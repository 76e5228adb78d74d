import { Pencil, Trash2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { TextArea } from '../ui/text-field.tsx';
import { type LineComment, numberOf } from './comments.ts';
import styles from './diff.module.css';
import { editComment, removeComment, useReview, writeComment } from './review-state.ts';

interface CommentBoxProps {
  sessionId: string;
  comment: LineComment;
  /** Its line has left the diff, so it says where it was. */
  outdated?: boolean;
}

export function CommentBox({ sessionId, comment, outdated }: CommentBoxProps): ReactNode {
  const { id, path, line, text } = comment;
  const editing = useReview((state) => state.editing === id);
  const finish = (): void => editComment(sessionId, undefined);
  const onKeyDown = ({ key, metaKey, ctrlKey, nativeEvent }: KeyboardEvent): void => {
    if (!nativeEvent.isComposing && (key === 'Escape' || (key === 'Enter' && (metaKey || ctrlKey)))) finish();
  };
  const remove = (
    <IconButton icon={Trash2} size="small" label="Delete comment" onPress={() => removeComment(sessionId, id)} />
  );
  return (
    <div className={styles.comment}>
      {outdated && (
        <p className={styles.origin}>
          {path}:{numberOf(line)} has changed since this comment
        </p>
      )}
      {editing ? (
        <>
          <TextArea
            label="Comment"
            hideLabel
            autoFocus={text === ''}
            rows={2}
            placeholder="What should change here?"
            className={styles.field}
            value={text}
            onChange={(value) => writeComment(sessionId, id, value)}
            onKeyDown={onKeyDown}
          />
          {remove}
          <Button size="small" shortcut="Mod+Enter" onPress={finish}>
            Add to review
          </Button>
        </>
      ) : (
        <>
          <p className={styles.words}>{text}</p>
          <IconButton icon={Pencil} size="small" label="Edit comment" onPress={() => editComment(sessionId, id)} />
          {remove}
        </>
      )}
    </div>
  );
}
