import { FileDiff, Inbox, ListTree, type LucideIcon, MessageSquare, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Panel } from '../feature.ts';
import { useNeeds } from '../inbox/use-needs.ts';
import { openNewSession, openPage, openPanel, useView } from '../state/view.ts';
import { Badge } from '../ui/badge.tsx';
import { Boundary } from '../ui/boundary.tsx';
import styles from './layout.module.css';
import { MainArea } from './main-area.tsx';
import { SidePanel } from './side-panel.tsx';
import { Sidebar } from './sidebar.tsx';

interface TabProps {
  icon: LucideIcon;
  label: string;
  current: boolean;
  disabled?: boolean;
  count?: number;
  onClick(): void;
}

function Tab({ icon: Icon, label, current, count = 0, ...button }: TabProps): ReactNode {
  return (
    <button type="button" className={styles.tab} aria-current={current ? 'page' : undefined} {...button}>
      <Icon size={20} />
      {label} {count > 0 && <Badge tone="attention">{count}</Badge>}
    </button>
  );
}

/** One thing at a time, with the way to the others under the thumb. */
export function PhoneLayout({ sessionId, panels = [] }: { sessionId?: string; panels?: Panel[] }): ReactNode {
  const { phoneScreen, page, panel: panelId, sessionId: lastId } = useView();
  const needs = useNeeds().length;
  const panel = panels.find(({ id }) => id === panelId) ?? panels.find(({ id }) => id === 'changes');
  const inTree = phoneScreen === 'tree';
  const inPanel = phoneScreen === 'panel' && panel !== undefined && sessionId !== undefined;
  const inMain = !inTree && !inPanel;
  const inSession = inMain && ['session', 'overview', 'tasks'].includes(page);

  function showPanel(): void {
    if (!sessionId) openPage('session');
    openPanel(panel?.id ?? 'changes');
  }

  return (
    <>
      <Boundary>
        {inTree && <Sidebar />}
        {inPanel && <SidePanel panel={panel} others={panels} sessionId={sessionId} />}
        {inMain && <MainArea narrow />}
      </Boundary>
      <nav aria-label="Screens" className={styles.tabs}>
        <Tab
          icon={ListTree}
          label="Agents"
          current={inTree}
          onClick={() => useView.setState({ phoneScreen: 'tree' })}
        />
        <Tab
          icon={Inbox}
          label="Needs you"
          count={needs}
          current={inMain && page === 'inbox'}
          onClick={() => openPage('inbox')}
        />
        <Tab
          icon={MessageSquare}
          label="Session"
          disabled={!lastId}
          current={inSession && !!lastId}
          onClick={() => openPage('session')}
        />
        <Tab
          icon={panel?.icon ?? FileDiff}
          label={panel?.title ?? 'Changes'}
          disabled={!lastId}
          current={inPanel}
          onClick={showPanel}
        />
        <Tab icon={SquarePen} label="New" current={inSession && !lastId} onClick={() => openNewSession()} />
      </nav>
    </>
  );
}
