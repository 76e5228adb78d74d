import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { DigestPage } from '../digest/digest-page.tsx';
import { InboxPage } from '../inbox/inbox-page.tsx';
import { useView } from '../state/view.ts';
import { Boundary } from '../ui/boundary.tsx';
import styles from './layout.module.css';
import { SessionPane } from './session-pane.tsx';
import { StartPane } from './start-pane.tsx';

function Sessions(): ReactNode {
  const sessionId = useView((view) => view.sessionId);
  const secondId = useView((view) => view.secondId);
  if (sessionId === undefined) return <StartPane />;
  return (
    <Group>
      <Panel id="first" minSize="25%" className={styles.pane}>
        <SessionPane key={sessionId} pane="main" sessionId={sessionId} />
      </Panel>
      {secondId !== undefined && (
        <>
          <Separator className={styles.separator} aria-label="Resize the sessions" />
          <Panel id="second" minSize="25%" className={styles.pane}>
            <SessionPane key={secondId} pane="second" sessionId={secondId} />
          </Panel>
        </>
      )}
    </Group>
  );
}

const PAGES = { session: Sessions, overview: Sessions, inbox: InboxPage, digest: DigestPage };

export function MainArea(): ReactNode {
  const Page = PAGES[useView((view) => view.page)];
  return (
    <main className={styles.fill}>
      <Boundary key={Page.name}>
        <Page />
      </Boundary>
    </main>
  );
}
