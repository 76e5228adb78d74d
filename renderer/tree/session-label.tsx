import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { contributions } from '../feature.ts';
import type { Rollup } from '../state/rollup.ts';
import { useRollup, useSession } from '../state/sessions.ts';
import { formatSpend, hasSpent } from '../ui/format.ts';
import { Silence } from '../ui/silence.tsx';
import { Slots } from '../ui/slots.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { STATUS_WORDS, statusDetail } from '../ui/status-words.ts';
import styles from './tree.module.css';

function Trailing({ session }: { session: Session }): ReactNode {
  const { kind } = session.status;
  if (kind === 'working') return <Silence session={session} />;
  if (kind === 'done' || kind === 'idle' || kind === 'waiting') return null;
  // The icon already carries the word for assistive technology.
  return (
    <span aria-hidden className={styles.word} data-kind={kind}>
      {STATUS_WORDS[kind].toLowerCase()}
    </span>
  );
}

function detailOf({ status, parentId }: Session, rollup: Rollup): string {
  const busy = status.kind === 'working' || status.kind === 'retrying';
  const live = isActive(status) || rollup.running > 0;
  const summed = rollup.descendants > 0 && (live || parentId === undefined);
  return [
    summed && `${rollup.done} of ${rollup.descendants} done`,
    (summed || (live && parentId === undefined)) && hasSpent(rollup) && formatSpend(rollup),
    busy && statusDetail(status),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function SessionLabel({ id, collapsed }: { id: string; collapsed: boolean }): ReactNode {
  const session = useSession(id);
  const rollup = useRollup(id);
  if (!session) return null;
  const detail = detailOf(session, rollup);
  return (
    <div className={styles.label} data-quiet={!isActive(session.status) || undefined}>
      <div className={styles.line}>
        <StatusIcon kind={session.status.kind} />
        <span className={styles.title} title={session.title}>
          {session.title}
        </span>
        <span className={styles.trailing}>
          <Slots of={contributions('badges')} props={{ session, place: 'tree' as const }} />
          {session.elsewhere && session.parentId === undefined && (
            <Eye size={13} role="img" aria-label="Runs in another process" />
          )}
          <Trailing session={session} />
          {collapsed && rollup.urgent && <StatusIcon kind={rollup.urgent} />}
        </span>
      </div>
      {detail && <div className={styles.detail}>{detail}</div>}
    </div>
  );
}
