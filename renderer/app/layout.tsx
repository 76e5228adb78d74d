import { type ReactNode, useState } from 'react';
import { Group, Panel, type PanelProps, Separator } from 'react-resizable-panels';
import { contributions } from '../feature.ts';
import { useSessionValue } from '../state/sessions.ts';
import { focusedSessionId, useView } from '../state/view.ts';
import { Boundary } from '../ui/boundary.tsx';
import { usePhone } from '../ui/screen.ts';
import styles from './layout.module.css';
import { MainArea } from './main-area.tsx';
import { PhoneLayout } from './phone-layout.tsx';
import { PanelRail, SidePanel } from './side-panel.tsx';
import { Sidebar, SidebarRail } from './sidebar.tsx';

const DEFAULT_WIDTHS = { sidebar: 280, panel: 400 };
const TWO_SESSIONS_PX = 560;
const widthKey = (id: string): string => `coppice.width.${id}`;

/** A side pane keeps the width in pixels that the person gave it, through resizes of the window and across restarts. */
function keptWidth(id: keyof typeof DEFAULT_WIDTHS): PanelProps {
  const defaultSize = Number(localStorage.getItem(widthKey(id))) || DEFAULT_WIDTHS[id];
  return { id, defaultSize, groupResizeBehavior: 'preserve-pixel-size' };
}

function saveWidths(): void {
  for (const id of Object.keys(DEFAULT_WIDTHS)) {
    const width = document.getElementById(id)?.offsetWidth;
    if (width) localStorage.setItem(widthKey(id), String(width));
  }
}

export function Layout(): ReactNode {
  const sidebarHidden = useView((view) => view.sidebarHidden);
  const sessionId = useView(focusedSessionId);
  const openId = useView((view) => view.panel);
  const panels = useSessionValue(sessionId, (session) =>
    contributions('panels').filter(({ when }) => when?.(session) ?? true),
  );
  const [narrow, setNarrow] = useState(false);
  const panel = panels?.find(({ id }) => id === openId);
  if (usePhone()) return <PhoneLayout sessionId={sessionId} panels={panels} />;

  return (
    <div className={styles.layout}>
      {sidebarHidden && <SidebarRail />}
      <Group
        onLayoutChanged={(_layout, { isUserInteraction }) => isUserInteraction && requestAnimationFrame(saveWidths)}
      >
        {!sidebarHidden && (
          <>
            <Panel {...keptWidth('sidebar')} minSize={220} maxSize={480} className={styles.pane}>
              <Boundary>
                <Sidebar />
              </Boundary>
            </Panel>
            <Separator className={styles.separator} aria-label="Resize the sidebar" />
          </>
        )}
        <Panel
          id="main"
          minSize={360}
          className={styles.pane}
          onResize={({ inPixels }) => setNarrow(inPixels < TWO_SESSIONS_PX)}
        >
          <MainArea narrow={narrow} />
        </Panel>
        {panel && sessionId && (
          <>
            <Separator className={styles.separator} aria-label="Resize the panel" />
            <Panel {...keptWidth('panel')} minSize={280} className={styles.pane}>
              <SidePanel panel={panel} sessionId={sessionId} />
            </Panel>
          </>
        )}
      </Group>
      {panels && <PanelRail panels={panels} openId={panel?.id} />}
    </div>
  );
}
