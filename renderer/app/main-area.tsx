import type { ComponentType, ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { DigestPage } from '../digest/digest-page.tsx';
import { InboxPage } from '../inbox/inbox-page.tsx';
import { type Page, useView } from '../state/view.ts';
import { Boundary } from '../ui/boundary.tsx';
import { UsagePage } from '../usage/usage-page.tsx';
import styles from './layout.module.css';
import { SessionPane } from './session-pane.tsx';
import { StartPane } from './start-pane.tsx';

interface MainProps {
  /** There is no room for two sessions, so only the one with the focus shows. */
  narrow: boolean;
}

function Sessions({ narrow }: MainProps): ReactNode {
  const sessionId = useView((view) => view.sessionId);
  const secondId = useView((view) => view.secondId);
  const focusedPane = useView((view) => view.focusedPane);
  if (sessionId === undefined) return <StartPane />;
  const showsSecond = secondId !== undefined && (!narrow || focusedPane === 'second');
  const showsFirst = !(narrow && showsSecond);
  return (
    <Group>
      {showsFirst && (
        <Panel id="first" minSize="25%" className={styles.pane}>
          <SessionPane key={sessionId} pane="main" sessionId={sessionId} />
        </Panel>
      )}
      {showsFirst && showsSecond && <Separator className={styles.separator} aria-label="Resize the sessions" />}
      {showsSecond && (
        <Panel id="second" minSize="25%" className={styles.pane}>
          <SessionPane key={secondId} pane="second" sessionId={secondId} />
        </Panel>
      )}
    </Group>
  );
}

const PAGES: Record<Page, ComponentType<MainProps>> = {
  session: Sessions,
  overview: Sessions,
  tasks: Sessions,
  inbox: InboxPage,
  digest: DigestPage,
  usage: UsagePage,
};

export function MainArea(props: MainProps): ReactNode {
  const View = PAGES[useView((view) => view.page)];
  return (
    <main className={styles.fill}>
      <Boundary key={View.name}>
        <View {...props} />
      </Boundary>
    </main>
  );
}
