import { CircleSlash, Pause, RotateCw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '#shared/session.ts';
import type { Status } from '#shared/status.ts';
import { useIsExternal } from '../composer/external.ts';
import { act } from '../state/act.ts';
import { lastHeard, useSession } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { useNow } from '../ui/clock.ts';
import { formatDuration, formatTime } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { statusDetail } from '../ui/status-words.ts';
import styles from './card.module.css';
import { Line } from './line.tsx';

const SILENT_MS = 20_000;

/** What the session is doing; or why it is not, and what to do about it. */
export function StatusFooter({ sessionId }: { sessionId: string }): ReactNode {
  const session = useSession(sessionId);
  const external = useIsExternal(sessionId);
  if (!session) return null;
  const { status, elsewhere } = session;
  const button = (label: string, method: 'sessions.retry' | 'sessions.resume'): ReactNode =>
    !elsewhere && (
      <Button size="small" onPress={() => act(method, { sessionId })}>
        {label}
      </Button>
    );
  switch (status.kind) {
    case 'idle':
    case 'done':
    case 'needs-you':
      return null;
    case 'queued':
    case 'waiting':
      return <Line icon={<StatusIcon kind={status.kind} />} text={statusDetail(status)} />;
    case 'working':
      return <Working session={session} status={status} retry={button('Retry now', 'sessions.retry')} />;
    case 'retrying':
      return (
        <Banner icon={RotateCw} actions={button('Retry now', 'sessions.retry')}>
          <Explained cause={status.cause}>
            <Countdown to={status.at} />
          </Explained>
        </Banner>
      );
    case 'paused':
      return (
        <Banner icon={Pause} actions={status.reason !== 'budget' && button('Resume', 'sessions.resume')}>
          <Explained cause={status.cause}>
            {status.until ? `It resumes by itself at ${formatTime(status.until)}.` : 'Messages wait until it resumes.'}
          </Explained>
        </Banner>
      );
    case 'failed':
      return (
        <Banner
          tone="danger"
          actions={
            <>
              {!external && (
                <Button size="small" variant="ghost" onPress={() => openOverlay('settings', 'models')}>
                  Model settings…
                </Button>
              )}
              {button('Retry', 'sessions.retry')}
            </>
          }
        >
          <Explained cause={status.cause}>Retry to carry on from here, or send a new message.</Explained>
        </Banner>
      );
    case 'stopped':
      return (
        <Banner icon={Square} actions={button('Retry', 'sessions.retry')}>
          <Explained cause={status.cause}>Retry to carry on from here, or send a new message.</Explained>
        </Banner>
      );
    case 'interrupted':
      return (
        <Banner icon={CircleSlash} actions={button('Resume', 'sessions.resume')}>
          <Explained
            cause={
              session.external?.remoteFolder
                ? 'The connection to its machine was lost.'
                : 'Coppice closed while this session was at work.'
            }
          >
            Resume to carry on with every session of its tree that was interrupted.
          </Explained>
        </Banner>
      );
  }
}

function Explained({ cause, children }: { cause: string; children: ReactNode }): ReactNode {
  return (
    <>
      <p className={styles.cause}>{cause}</p>
      <p className={styles.note}>{children}</p>
    </>
  );
}

function Countdown({ to }: { to: number }): ReactNode {
  const left = to - useNow();
  // A screen reader would otherwise announce every second.
  return <span aria-live="off">{left >= 1000 ? `Trying again in ${formatDuration(left)}.` : 'Trying again.'}</span>;
}

interface WorkingProps {
  session: Session;
  status: Extract<Status, { kind: 'working' }>;
  retry: ReactNode;
}

function Working({ session, status, retry }: WorkingProps): ReactNode {
  const now = useNow();
  const elapsed = now - session.statusSince;
  const silence = now - lastHeard(session);
  // Another process sends no signs of life, so its silence is not known.
  const silent = silence >= SILENT_MS && !session.elsewhere;
  return (
    <Line
      icon={<StatusIcon kind="working" />}
      text={status.activity}
      facts={silent ? `silent for ${formatDuration(silence)}` : elapsed >= 1000 && formatDuration(elapsed)}
      actions={silent && status.phase === 'model' && !session.external && retry}
    />
  );
}
