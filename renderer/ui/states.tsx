import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { messageOf } from '#shared/errors.ts';
import { Button } from './button.tsx';
import styles from './states.module.css';

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.state}>
      {Icon && (
        <span className={styles.icon}>
          <Icon size={18} />
        </span>
      )}
      <p className={styles.title}>{title}</p>
      {children && <div className={styles.text}>{children}</div>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

/** Stays blank for a moment, so that a quick answer causes no flash. */
export function Loading({ label = 'Loading…' }: { label?: string }): ReactNode {
  return (
    <div role="status" className={styles.state}>
      <span className={styles.late}>{label}</span>
    </div>
  );
}

interface ErrorStateProps {
  title?: string;
  error: unknown;
  onRetry?(): void;
}

export function ErrorState({ title = 'This could not be loaded', error, onRetry }: ErrorStateProps): ReactNode {
  return (
    <EmptyState
      icon={CircleAlert}
      title={title}
      action={onRetry && <Button onPress={() => onRetry()}>Try again</Button>}
    >
      <p role="alert">{messageOf(error)}</p>
    </EmptyState>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

/** Draws a query's loading and error states, and leaves its data to `children`. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.isPending) return <Loading />;
  if (query.isError) return <ErrorState error={query.error} onRetry={query.refetch} />;
  return children(query.data);
}
