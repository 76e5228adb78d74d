import { memo, type ReactNode } from 'react';
import { SessionComposer } from '../composer/session-composer.tsx';
import { useCall } from '../state/query.ts';
import { useSessionValue } from '../state/sessions.ts';
import { Loading } from '../ui/states.tsx';
import styles from './transcript.module.css';
import { Transcript } from './transcript.tsx';

export const SessionView = memo(function SessionView({ sessionId }: { sessionId: string }): ReactNode {
  const session = useSessionValue(sessionId, ({ project, verbosity }) => ({ project, verbosity }));
  const settings = useCall('settings.get', session && { project: session.project });
  if (!session) return <Loading />;
  const verbosity = session.verbosity ?? settings.data?.settings.session.verbosity ?? 'low';
  return (
    <div key={sessionId} className={styles.view}>
      <Transcript sessionId={sessionId} verbosity={verbosity} />
      <SessionComposer sessionId={sessionId} />
    </div>
  );
});
