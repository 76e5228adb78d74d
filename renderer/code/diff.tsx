import { type ReactNode, useMemo, useState } from 'react';
import type { FileDiff } from '#shared/calls.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { CodeLine } from './code-line.tsx';
import styles from './diff.module.css';
import { useHighlight } from './highlight.ts';
import { type PatchLine, parsePatch } from './patch.ts';
import type { Token } from './tokenize.ts';

const LINES_AT_ONCE = 300;
export const SIGNS = { context: '', added: '+', removed: '−' };
const CHANGES = { added: 'new file', deleted: 'deleted', modified: '' };

export function DiffStat({ added, removed }: Pick<FileDiff, 'added' | 'removed'>): ReactNode {
  return (
    <span className={styles.stat}>
      {added > 0 && <span data-kind="added">+{added}</span>}
      {removed > 0 && <span data-kind="removed">−{removed}</span>}
    </span>
  );
}

/** The tokens of each of `lines`. The old and the new side are highlighted apart, since only they make sense as code. */
export function usePatchTokens(lines: readonly PatchLine[], path: string): (Token[] | undefined)[] {
  const side = (without: PatchLine['kind']): string =>
    lines.flatMap(({ kind, text }) => (kind === without ? [] : [text])).join('\n');
  const before = useHighlight(side('added'), path);
  const after = useHighlight(side('removed'), path);
  let inBefore = -1;
  let inAfter = -1;
  return lines.map(({ kind }) => {
    if (kind !== 'added') inBefore++;
    if (kind !== 'removed') inAfter++;
    return kind === 'removed' ? before?.[inBefore] : after?.[inAfter];
  });
}

export function Diff({ diff }: { diff: FileDiff }): ReactNode {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const lines = useMemo(
    () =>
      parsePatch(diff.patch).flatMap((hunk, nth) =>
        hunk.lines.map((line, at) => ({ ...line, afterGap: nth > 0 && at === 0 })),
      ),
    [diff.patch],
  );
  const shown = lines.slice(0, limit);
  const tokens = usePatchTokens(shown, diff.path);
  return (
    <figure className={styles.diff}>
      <figcaption>
        <span className={styles.path}>{diff.path}</span>
        <span className={styles.change}>{CHANGES[diff.change]}</span>
        <DiffStat {...diff} />
      </figcaption>
      {lines.length === 0 && <p className={styles.note}>There are no lines to show.</p>}
      {shown.map((line, at) => (
        <div key={at} className={styles.line} data-kind={line.kind} data-after-gap={line.afterGap || undefined}>
          <span className={styles.number}>{line.after ?? line.before}</span>
          <span className={styles.sign}>{SIGNS[line.kind]}</span>
          <code>
            <CodeLine text={line.text} tokens={tokens[at]} />
            {line.unterminated && line.kind !== 'context' && <span className={styles.aside}>no final line break</span>}
          </code>
        </div>
      ))}
      {lines.length > limit && (
        <Button variant="ghost" size="small" className={styles.more} onPress={() => setLimit(limit + LINES_AT_ONCE)}>
          Show more ({plural(lines.length - limit, 'line')} left)
        </Button>
      )}
    </figure>
  );
}
