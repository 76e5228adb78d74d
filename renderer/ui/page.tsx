import type { ReactNode } from 'react';
import styles from './page.module.css';

/** The strip at the top of a pane. */
export function Bar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.bar}>{children}</div>;
}

/** A bar that names its page, with the page's controls at the far end. */
export function TitleBar({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <Bar>
      <h1 className={styles.title}>{title}</h1>
      {children}
    </Bar>
  );
}

/** Scrolls its content in a column of reading width. */
export function Column({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className={styles.scroller}>
      <div className={styles.column}>{children}</div>
    </div>
  );
}
