import { Eye } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { contributions } from '../feature.ts';
import type { Rollup } from '../state/rollup.ts';
import { useRollup, useSession } from '../state/sessions.ts';
import { formatSpend, hasSpent } from '../ui/format.ts';
import { Silence } from '../ui/silence.tsx';
import { Slots } from '../ui/slots.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { STATUS_WORDS, shownState, statusDetail } from '../ui/status-words.ts';
import styles from './tree.module.css';

export const PointerInTree = createContext(false);

/** Follows `wanted`, except while the pointer is in the tree: a row that changed its height would move all below it. */
function useSecondLine(wanted: boolean): boolean {
  const held = use(PointerInTree);
  const [shown, setShown] = useState(wanted);
  if (!held && shown !== wanted) setShown(wanted);
  return shown;
}

function Trailing({ session }: { session: Session }): ReactNode {
  // A root that only waits would not otherwise show that its tree is held.
  const held = session.pause !== undefined && session.status.kind === 'waiting';
  const kind = held ? 'paused' : session.status.kind;
  if (kind === 'working') return <Silence session={session} />;
  if (kind === 'done' || kind === 'idle' || kind === 'waiting') return null;
  // The icon already carries the session's own word for assistive technology.
  return (
    <span aria-hidden={!held} className={styles.word} data-kind={kind}>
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
    (summed || (live && parentId === undefined)) && hasSpent(rollup) && formatSpend(rollup, { brief: true }),
    busy && statusDetail(status),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function SessionLabel({ id, collapsed }: { id: string; collapsed: boolean }): ReactNode {
  const session = useSession(id);
  const rollup = useRollup(id);
  const detail = session ? detailOf(session, rollup) : '';
  const secondLine = useSecondLine(detail !== '');
  if (!session) return null;
  return (
    <div className={styles.label} data-quiet={!isActive(session.status) || undefined}>
      <div className={styles.line}>
        <StatusIcon kind={shownState(session)} />
        <span className={styles.title} title={session.title}>
          {session.title}
        </span>
        {detail && !secondLine && <span className={styles.inline}>{detail}</span>}
        <span className={styles.trailing}>
          <Slots of={contributions('badges')} props={{ session, place: 'tree' as const }} />
          {session.elsewhere && session.parentId === undefined && (
            <Eye size={13} role="img" aria-label="Runs in another process" />
          )}
          <Trailing session={session} />
          {collapsed && rollup.urgent && rollup.urgent !== session.status.kind && <StatusIcon kind={rollup.urgent} />}
        </span>
      </div>
      {secondLine && <div className={styles.detail}>{detail || STATUS_WORDS[session.status.kind]}</div>}
    </div>
  );
}
