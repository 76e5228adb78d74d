import { CircleAlert, Info, type LucideIcon, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';
import styles from './banner.module.css';
import { IconButton } from './button.tsx';

interface BannerProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Small buttons. */
  actions?: ReactNode;
  onDismiss?(): void;
  children: ReactNode;
}

export function Banner({ tone = 'neutral', icon, actions, onDismiss, children }: BannerProps): ReactNode {
  const Icon = icon ?? (tone === 'danger' ? CircleAlert : Info);
  return (
    <div className={styles.banner} data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon size={15} className={styles.icon} />
      <div className={styles.content}>
        <div className={styles.text}>{children}</div>
        {actions && <div className={styles.actions}>{actions}</div>}
      </div>
      {onDismiss && <IconButton icon={X} size="small" label="Dismiss" onPress={onDismiss} />}
    </div>
  );
}
