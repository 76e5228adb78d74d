import { Plus } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { CodeLine } from '../code/code-line.tsx';
import lineStyles from '../code/diff.module.css';
import { SIGNS, usePatchTokens } from '../code/diff.tsx';
import type { PatchLine } from '../code/patch.ts';
import type { Token } from '../code/tokenize.ts';
import { classes } from '../ui/classes.ts';
import { CommentBox } from './comment-box.tsx';
import { isOn, numberOf } from './comments.ts';
import styles from './diff.module.css';
import type { DiffRow } from './diff-items.ts';
import { beginComment, useComments } from './review-state.ts';

/** A minified file is one line, and would otherwise be a block of any height. */
const MAX_LINE_CHARS = 2000;

interface CellProps {
  line: PatchLine | undefined;
  /** The left half of a split row is numbered as the old file was. */
  old: boolean;
  tokens: Token[] | undefined;
  onComment(line: PatchLine): void;
}

function Cell({ line, old, tokens, onComment }: CellProps): ReactNode {
  if (!line) return <div className={styles.cell} data-kind="blank" />;
  const label = `Comment on ${line.kind === 'removed' ? 'removed ' : ''}line ${numberOf(line)}`;
  const long = line.text.length > MAX_LINE_CHARS;
  return (
    <div className={classes(lineStyles.line, styles.cell)} data-kind={line.kind}>
      <button
        type="button"
        className={classes(lineStyles.number, styles.number)}
        aria-label={label}
        onClick={() => onComment(line)}
      >
        <Plus size={13} />
        {old ? line.before : numberOf(line)}
      </button>
      <span className={lineStyles.sign}>{SIGNS[line.kind]}</span>
      <code>
        {long ? line.text.slice(0, MAX_LINE_CHARS) : <CodeLine text={line.text} tokens={tokens} />}
        {long && <span className={lineStyles.aside}>and {line.text.length - MAX_LINE_CHARS} more characters</span>}
        {line.unterminated && line.kind !== 'context' && <span className={lineStyles.aside}>no final line break</span>}
      </code>
    </div>
  );
}

export function DiffRows({ sessionId, path, rows }: { sessionId: string; path: string; rows: DiffRow[] }): ReactNode {
  const lines = [...new Set(rows.flat())].filter((line) => line !== undefined);
  const tokens = usePatchTokens(lines, path);
  const comments = useComments(sessionId).filter((comment) => comment.path === path);
  const onComment = (line: PatchLine): void => beginComment(sessionId, path, line);
  const cell = (line: PatchLine | undefined, old: boolean): ReactNode => (
    <Cell line={line} old={old} tokens={line && tokens[lines.indexOf(line)]} onComment={onComment} />
  );
  return rows.map((row) => (
    <Fragment key={row.map((line) => `${line?.before}:${line?.after}`).join()}>
      <div className={styles.row}>
        {row.length === 2 && cell(row[0], true)}
        {cell(row.at(-1), false)}
      </div>
      {comments
        .filter((comment) => row.some((line) => line && isOn(comment, line)))
        .map((comment) => (
          <CommentBox key={comment.id} sessionId={sessionId} comment={comment} />
        ))}
    </Fragment>
  ));
}
