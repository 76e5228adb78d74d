import type { ComponentType, ReactNode } from 'react';
import { contributions } from '../feature.ts';
import { Overview } from '../overview/overview.tsx';
import { useSession, useSessionValue } from '../state/sessions.ts';
import { type Page, useView, type ViewState } from '../state/view.ts';
import { TasksPage } from '../tasks/tasks-page.tsx';
import { SessionView } from '../transcript/session-view.tsx';
import { Boundary } from '../ui/boundary.tsx';
import { Slots } from '../ui/slots.tsx';
import { Loading } from '../ui/states.tsx';
import styles from './layout.module.css';
import { SessionHeader } from './session-header.tsx';

const TREE_PAGES: Partial<Record<Page, ComponentType<{ treeId: string }>>> = { overview: Overview, tasks: TasksPage };

interface PaneProps {
  pane: ViewState['focusedPane'];
  sessionId: string;
}

/** Apart from the pane, so that a change of the summary does not render the transcript again. */
function Top({ pane, sessionId }: PaneProps): ReactNode {
  const session = useSession(sessionId);
  if (!session) return null;
  return (
    <>
      <SessionHeader pane={pane} session={session} />
      <div className={styles.banners}>
        {pane === 'main' && <Slots of={contributions('projectBanners')} props={{ project: session.project }} />}
        <Slots of={contributions('sessionBanners')} props={{ session }} />
      </div>
    </>
  );
}

export function SessionPane({ pane, sessionId }: PaneProps): ReactNode {
  const treeId = useSessionValue(sessionId, (session) => session.treeId);
  const TreePage = useView(({ page }) => (pane === 'main' ? TREE_PAGES[page] : undefined));
  if (treeId === undefined) return <Loading />;

  function takeFocus(): void {
    if (useView.getState().focusedPane !== pane) useView.setState({ focusedPane: pane });
  }

  return (
    <div
      className={styles.fill}
      data-pane={pane}
      data-wide={TreePage ? true : undefined}
      onFocusCapture={takeFocus}
      onPointerDownCapture={takeFocus}
    >
      <Top pane={pane} sessionId={sessionId} />
      <Boundary>{TreePage ? <TreePage treeId={treeId} /> : <SessionView sessionId={sessionId} />}</Boundary>
    </div>
  );
}
