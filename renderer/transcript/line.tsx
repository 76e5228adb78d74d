import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './line.module.css';

interface LineProps {
  icon?: ReactNode;
  text: ReactNode;
  /** Short facts after the text, which are never cut off. */
  facts?: ReactNode;
  /** Buttons at the far end. */
  actions?: ReactNode;
  tone?: 'live' | 'danger';
  /** With it the line is a button that shows and hides `children`. */
  disclosure?: [open: boolean, toggle: () => void];
  children?: ReactNode;
}

/** A dim single line, so that prose stands out. Without an icon, its chevron leads. */
export function Line({ icon, text, facts, actions, tone, disclosure, children }: LineProps): ReactNode {
  const [open, toggle] = disclosure ?? [];
  const chevron = disclosure && <ChevronRight size={13} className={styles.chevron} data-leads={!icon || undefined} />;
  const content = (
    <>
      {icon ?? chevron}
      <span className="truncate">{text}</span> {facts && <span className={styles.facts}>{facts}</span>}
      {icon && chevron}
    </>
  );
  return (
    <>
      <div className={styles.line} data-tone={tone}>
        {disclosure ? (
          <button type="button" className={styles.head} aria-expanded={open} onClick={toggle}>
            {content}
          </button>
        ) : (
          <span className={styles.head}>{content}</span>
        )}
        {actions}
      </div>
      {open && children && <div className={styles.body}>{children}</div>}
    </>
  );
}
