import type { ReactNode } from 'react';
import { Group, Panel, type PanelProps, Separator } from 'react-resizable-panels';
import { contributions } from '../feature.ts';
import { useSessionValue } from '../state/sessions.ts';
import { focusedSessionId, useView } from '../state/view.ts';
import { Boundary } from '../ui/boundary.tsx';
import styles from './layout.module.css';
import { MainArea } from './main-area.tsx';
import { PanelRail, SidePanel } from './side-panel.tsx';
import { Sidebar } from './sidebar.tsx';

/** A side pane keeps its width in pixels, through resizes of the window and across restarts. */
function keptWidth(id: string, fallback: number): PanelProps {
  const key = `coppice.width.${id}`;
  return {
    id,
    defaultSize: Number(localStorage.getItem(key)) || fallback,
    groupResizeBehavior: 'preserve-pixel-size',
    onResize: ({ inPixels }, _id, before) => before && localStorage.setItem(key, String(Math.round(inPixels))),
  };
}

export function Layout(): ReactNode {
  const sidebarHidden = useView((view) => view.sidebarHidden);
  const sessionId = useView(focusedSessionId);
  const openId = useView((view) => view.panel);
  const panels = useSessionValue(sessionId, (session) =>
    contributions('panels').filter(({ when }) => when?.(session) ?? true),
  );
  const panel = panels?.find(({ id }) => id === openId);

  return (
    <div className={styles.layout}>
      <Group>
        {!sidebarHidden && (
          <>
            <Panel {...keptWidth('sidebar', 280)} minSize={220} maxSize={480} className={styles.pane}>
              <Boundary>
                <Sidebar />
              </Boundary>
            </Panel>
            <Separator className={styles.separator} aria-label="Resize the sidebar" />
          </>
        )}
        <Panel id="main" minSize={360} className={styles.pane}>
          <MainArea />
        </Panel>
        {panel && sessionId && (
          <>
            <Separator className={styles.separator} aria-label="Resize the panel" />
            <Panel {...keptWidth('panel', 400)} minSize={280} className={styles.pane}>
              <SidePanel panel={panel} sessionId={sessionId} />
            </Panel>
          </>
        )}
      </Group>
      {panels && <PanelRail panels={panels} openId={panel?.id} />}
    </div>
  );
}
