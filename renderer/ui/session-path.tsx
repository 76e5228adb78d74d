import type { ReactNode } from 'react';
import { usePathTitles, useSessionValue } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { baseName } from './format.ts';
import styles from './session-path.module.css';

/** Where a session is, from its project down. A click opens it. */
export function SessionPath({ sessionId }: { sessionId: string }): ReactNode {
  const project = useSessionValue(sessionId, (session) => baseName(session.project));
  const titles = usePathTitles(sessionId);
  const above = [project, ...titles.slice(0, -1)].join(' › ');
  return (
    <button
      type="button"
      className={styles.path}
      title={`${above} › ${titles.at(-1)}`}
      onClick={() => openSession(sessionId)}
    >
      <span className={styles.above}>{above}</span> <span>›</span> <span className={styles.own}>{titles.at(-1)}</span>
    </button>
  );
}
