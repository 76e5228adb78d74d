import type { ReactNode } from 'react';
import type { ReviewedFile } from '#shared/review.ts';
import styles from './panel.module.css';

/** The folder is the first to give way when there is no room. */
export function FileName({ path, change, from }: Pick<ReviewedFile, 'path' | 'change' | 'from'>): ReactNode {
  const word = from ? 'renamed' : { added: 'new', deleted: 'deleted', modified: undefined }[change];
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span className={styles.name} title={from ? `${from} → ${path}` : path}>
      <span className={styles.folder}>{path.slice(0, cut)}</span>
      <span className="truncate">{path.slice(cut)}</span>
      {word && <span className={styles.change}>{word}</span>}
    </span>
  );
}
