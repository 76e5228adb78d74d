import type { ReactNode } from 'react';
import styles from './status-icon.module.css';
import { type ShownState, STATUS_WORDS } from './status-words.ts';

const ring = <circle cx="7" cy="7" r="5.25" />;

/** Each state has its own outline, so colour is never the only sign. None moves: twenty spinners are noise. */
const SHAPES: Record<ShownState, ReactNode> = {
  idle: <circle cx="7" cy="7" r="1.25" fill="currentColor" />,
  queued: <circle cx="7" cy="7" r="5.25" strokeDasharray="1.4 2.72" />,
  working: (
    <>
      {ring}
      <path d="M7 3.75a3.25 3.25 0 0 1 0 6.5z" fill="currentColor" stroke="none" />
    </>
  ),
  waiting: (
    <>
      {ring}
      <circle cx="7" cy="7" r="1.5" fill="currentColor" stroke="none" />
    </>
  ),
  'needs-you': <path d="M7 1.75 12.25 7 7 12.25 1.75 7z" fill="currentColor" />,
  retrying: <path d="M12 8.2A5.1 5.1 0 1 1 11.6 4.6M12.2 1.8v3.1H9.1" />,
  paused: <path d="M4.75 3v8M9.25 3v8" strokeWidth="2" />,
  done: <path d="m2.75 7.5 3 3 5.5-6.75" />,
  'done-failing': <path d="M7 2 12.75 12H1.25zM7 6v2.25M7 10.1v.01" />,
  failed: (
    <>
      {ring}
      <path d="m5.2 5.2 3.6 3.6m0-3.6L5.2 8.8" />
    </>
  ),
  stopped: <rect x="3.75" y="3.75" width="6.5" height="6.5" rx="1" fill="currentColor" />,
  interrupted: (
    <>
      {ring}
      <path d="m3.4 10.6 7.2-7.2" />
    </>
  ),
};

interface StatusIconProps {
  kind: ShownState;
  /** Writes the state's word after its shape. Otherwise the word is the shape's name and tooltip. */
  withWord?: boolean;
}

export function StatusIcon({ kind, withWord }: StatusIconProps): ReactNode {
  const shape = (
    <svg
      className={styles.icon}
      data-kind={kind}
      viewBox="0 0 14 14"
      role="img"
      aria-label={STATUS_WORDS[kind]}
      aria-hidden={withWord}
    >
      {SHAPES[kind]}
    </svg>
  );
  return (
    <span className={styles.status} title={withWord ? undefined : STATUS_WORDS[kind]}>
      {shape}
      {withWord && STATUS_WORDS[kind]}
    </span>
  );
}
