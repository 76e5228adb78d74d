import { type ReactNode, useEffect } from 'react';
import { useConnection } from '../browser/connection.ts';
import { Unpaired } from '../browser/pairing.tsx';
import { followPresence } from '../digest/absence.ts';
import { contributions } from '../feature.ts';
import { listenForCommands } from '../palette/commands.ts';
import { loadSessions, useSessions } from '../state/sessions.ts';
import { Boundary } from '../ui/boundary.tsx';
import { Confirmations } from '../ui/confirm.tsx';
import { Slots } from '../ui/slots.tsx';
import { ErrorState, Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toast.tsx';
import { Alerts } from './alerts.tsx';
import { dropDeletedSessions } from './deleted-sessions.ts';
import styles from './layout.module.css';
import { Layout } from './layout.tsx';
import { useOpening } from './opening.ts';

function Content(): ReactNode {
  const loaded = useSessions((sessions) => sessions.loaded);
  const failure = useSessions((sessions) => sessions.failure);
  const opened = useOpening();
  if (loaded && opened) return <Layout />;
  if (failure) return <ErrorState title="Your sessions could not be read" error={failure} onRetry={loadSessions} />;
  return <Loading />;
}

export function App(): ReactNode {
  useEffect(listenForCommands, []);
  useEffect(dropDeletedSessions, []);
  useEffect(followPresence, []);
  if (useConnection(({ state }) => state === 'unpaired')) return <Unpaired />;
  return (
    <div className={styles.app}>
      <Alerts />
      <Boundary>
        <Content />
      </Boundary>
      <Slots of={contributions('overlays')} props={{}} />
      <Confirmations />
      <Toasts />
    </div>
  );
}
