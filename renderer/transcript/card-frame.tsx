import type { ReactNode } from 'react';
import styles from './card.module.css';

interface CardFrameProps {
  /** The accessible name. */
  label: string;
  /** `attention` is for a card that waits for the person. */
  tone?: 'attention' | 'danger';
  heading: ReactNode;
  children?: ReactNode;
}

export function CardFrame({ label, tone, heading, children }: CardFrameProps): ReactNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form fields, and cannot shrink to its pane.
    <div role="group" aria-label={label} className={styles.card} data-tone={tone}>
      <div className={styles.heading}>{heading}</div>
      {children}
    </div>
  );
}
