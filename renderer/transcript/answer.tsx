import type { ReactNode } from 'react';
import type { EntryOf } from '#shared/transcript.ts';
import { CopyButton } from '../code/copy-button.tsx';
import { Markdown } from '../code/markdown.tsx';
import styles from './message.module.css';
import { useScope, useText } from './scope.ts';

const CUTS = {
  length: 'This reply was cut off at the model’s length limit.',
  interrupted: 'This reply was cut off before it was finished.',
};

export function Answer({ entry }: { entry: EntryOf<'answer'> }): ReactNode {
  const text = useText(entry);
  return (
    <article className={styles.answer} aria-label="Answer" aria-busy={entry.streaming}>
      <Markdown text={text} sessionId={useScope().sessionId} />
      {entry.cut && <p className={styles.meta}>{CUTS[entry.cut]}</p>}
      {!entry.streaming && (
        <div className={styles.actions} data-beside-code={text.trimEnd().endsWith('```') || undefined}>
          <CopyButton text={text} label="Copy answer" />
        </div>
      )}
    </article>
  );
}
