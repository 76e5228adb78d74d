import type { ReactNode } from 'react';
import type { FileDiff } from '#shared/calls.ts';
import styles from './panel.module.css';

/** The folder is the first to give way when there is no room. */
export function FileName({ path, change }: Pick<FileDiff, 'path' | 'change'>): ReactNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span className={styles.name} title={path}>
      <span className={styles.folder}>{path.slice(0, cut)}</span>
      <span className="truncate">{path.slice(cut)}</span>
      {change !== 'modified' && <span className={styles.change}>{change === 'added' ? 'new' : 'deleted'}</span>}
    </span>
  );
}
