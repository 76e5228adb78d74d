import { GitMerge } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { ReviewFile } from '#shared/landing.ts';
import { type Session, workedMs } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { totalUsage } from '#shared/usage.ts';
import { Diff, DiffStat } from '../code/diff.tsx';
import { ChecksBadge } from '../review/checks-badge.tsx';
import { OPAQUE } from '../review/words.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { useRollup, useSubtree } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { useNow } from '../ui/clock.ts';
import { formatDuration, formatSpend, plural } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState, statusDetail } from '../ui/status-words.ts';
import styles from './contest.module.css';
import { nameOf } from './entrants.ts';

/** The rest are in the session's Changes panel, which draws only what is on screen. */
const MAX_DIFFS = 30;

interface EntrantColumnProps {
  session: Session;
  isLanding: boolean;
  mayLand: boolean;
  onLand(): void;
}

export function EntrantColumn({ session, isLanding, mayLand, onLand }: EntrantColumnProps): ReactNode {
  const { id: sessionId, status, worktree, checks } = session;
  const open = worktree?.state === 'open' || worktree?.state === 'landing';
  const changes = useCall('changes.list', open ? { sessionId } : undefined, { staleTime: 0 });
  const files = open ? changes.data?.files : undefined;
  const { urgent, running } = useRollup(sessionId);
  const busy = isActive(status) || running > 0;
  const sum = (side: 'added' | 'removed'): number => files?.reduce((total, file) => total + file[side], 0) ?? 0;
  useEffect(() => {
    if (open) void act('checks.verify', { sessionId });
  }, [open, sessionId]);

  return (
    <section className={styles.column} aria-label={nameOf(session)}>
      <header className={styles.summary}>
        <div className={styles.head}>
          <h3 className="truncate">{nameOf(session)}</h3>
          <Button size="small" variant="ghost" onPress={() => openSession(sessionId)}>
            Open
          </Button>
          <Button
            size="small"
            icon={GitMerge}
            isDisabled={!isLanding && (!mayLand || busy || !files?.length)}
            isPending={isLanding}
            onPress={onLand}
          >
            {isLanding ? 'Landing…' : 'Land'}
          </Button>
        </div>
        <dl className={styles.facts}>
          <dt>State</dt>
          <dd title={statusDetail(status)}>
            <StatusIcon withWord kind={urgent === 'needs-you' ? urgent : shownState(session)} />
          </dd>
          <dt>Checks</dt>
          <dd>{checks ? <ChecksBadge session={session} place="header" /> : 'Not run'}</dd>
          <Figures sessionId={sessionId} />
          <dt>Changes</dt>
          <dd>
            {plural(files?.length ?? 0, 'file')} <DiffStat added={sum('added')} removed={sum('removed')} />
          </dd>
        </dl>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls has to take the keyboard. */}
      <div className={styles.work} tabIndex={0}>
        {status.kind === 'failed' && <pre className={styles.trouble}>{status.cause}</pre>}
        {checks?.failure && (
          <pre className={styles.trouble}>{`$ ${checks.failure.command}\n${checks.failure.output.slice(-1000)}`}</pre>
        )}
        {open ? (
          <Loaded query={changes}>{(loaded) => <Diffs files={loaded.files} busy={busy} />}</Loaded>
        ) : (
          <p className={styles.note}>{worktree ? `Its work was ${worktree.state}.` : 'It has no worktree yet.'}</p>
        )}
      </div>
    </section>
  );
}

/** Apart from the column, so that the clock does not draw the diffs again. */
function Figures({ sessionId }: { sessionId: string }): ReactNode {
  const sessions = useSubtree(sessionId);
  const now = useNow(sessions.some(({ status }) => status.kind === 'working') ? 'second' : 'never');
  const usage = totalUsage(sessions);
  const untold = usage.usd === 0 && sessions[0]?.external;
  return (
    <>
      <dt>Time</dt>
      <dd title="On the model and tools, with that of its subagents">
        {formatDuration(sessions.reduce((total, session) => total + workedMs(session, now), 0))}
      </dd>
      <dt>Cost</dt>
      <dd>{untold ? 'Not reported' : formatSpend(usage)}</dd>
    </>
  );
}

function Diffs({ files, busy }: { files: ReviewFile[]; busy: boolean }): ReactNode {
  if (files.length === 0) return <p className={styles.note}>{busy ? 'No changes yet.' : 'It changed nothing.'}</p>;
  return (
    <>
      {files.slice(0, MAX_DIFFS).map((file) =>
        file.opaque ? (
          <p key={file.path} className={styles.note}>
            <code>{file.path}</code> {OPAQUE[file.opaque]}
          </p>
        ) : (
          <Diff key={file.path} diff={file} />
        ),
      )}
      {files.length > MAX_DIFFS && (
        <p className={styles.note}>Open the session to see {plural(files.length - MAX_DIFFS, 'more file')}.</p>
      )}
    </>
  );
}
