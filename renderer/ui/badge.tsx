import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './badge.module.css';

/** `attention` is amber, which is for "needs you" alone. */
export type Tone = 'neutral' | 'accent' | 'attention' | 'danger' | 'success';

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children?: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: BadgeProps): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone} title={title}>
      {Icon && <Icon size={11} />}
      {children}
    </span>
  );
}
