import { Columns3 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { messageOf } from '#shared/errors.ts';
import { describeLanding, hasLanded } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { call } from '../state/bridge.ts';
import { closeOverlay, openSession, useOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { EmptyState } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './contest.module.css';
import { EntrantColumn } from './entrant-column.tsx';
import { confirmPick, nameOf, useEntrants } from './entrants.ts';

export const COMPARE = 'contest.compare';

export function CompareOverlay(): ReactNode {
  const contest = useOverlay(COMPARE)?.argument;
  return contest !== undefined && <Comparison key={contest} contest={contest} />;
}

function Comparison({ contest }: { contest: string }): ReactNode {
  const entrants = useEntrants(contest);
  const [landingId, setLandingId] = useState<string>();
  const [failure, setFailure] = useState<string>();
  const [first] = entrants;

  async function pick(session: Session): Promise<void> {
    const name = nameOf(session);
    if (!(await confirmPick(session))) return;
    setFailure(undefined);
    setLandingId(session.id);
    try {
      const { verdict } = await call('contests.pick', { sessionId: session.id });
      if (verdict.kind !== 'landed') return setFailure(`${name}: ${describeLanding(verdict)} Nothing was discarded.`);
      toast(describeLanding(verdict));
      openSession(session.id);
    } catch (error) {
      setFailure(messageOf(error));
    } finally {
      setLandingId(undefined);
    }
  }

  const job = first?.title.replace(`${nameOf(first)}: `, '');
  return (
    <Dialog size="full" title={job ? `Best of ${entrants.length}: ${job}` : 'Best of N'} onClose={closeOverlay}>
      {failure && (
        <div className={styles.failure}>
          <Banner tone="danger" onDismiss={() => setFailure(undefined)}>
            {failure}
          </Banner>
        </div>
      )}
      {entrants.length === 0 && <EmptyState icon={Columns3} title="These sessions have been deleted" />}
      <div className={styles.board}>
        {entrants.map((session) => (
          <EntrantColumn
            key={session.id}
            session={session}
            isLanding={landingId === session.id}
            mayLand={(landingId ?? session.id) === session.id && !entrants.some(hasLanded)}
            onLand={() => pick(session)}
          />
        ))}
      </div>
    </Dialog>
  );
}
