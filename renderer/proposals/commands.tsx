import type { ReactNode } from 'react';
import styles from './proposals.module.css';

export function Commands({ checks = [], setup }: { checks?: string[]; setup?: string }): ReactNode {
  return (
    <dl className={styles.commands}>
      {checks.length > 0 && (
        <>
          <dt>Checks</dt>
          <dd>{checks.join('\n')}</dd>
        </>
      )}
      {setup && (
        <>
          <dt>Worktree set-up</dt>
          <dd>{setup}</dd>
        </>
      )}
    </dl>
  );
}
