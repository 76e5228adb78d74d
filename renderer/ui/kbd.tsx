import type { ReactNode } from 'react';
import styles from './badge.module.css';
import { IS_MAC, keyCaps } from './shortcut.ts';

/** A hint for the eye only, so that it stays out of the name of the control that holds it. */
export function Kbd({ shortcut }: { shortcut: string }): ReactNode {
  return (
    <span className={styles.kbd} aria-hidden>
      {keyCaps(shortcut).join(IS_MAC ? '' : ' ')}
    </span>
  );
}
