import {
  ChartColumn,
  Command,
  FolderPlus,
  History,
  Inbox,
  type LucideIcon,
  PanelLeft,
  Search,
  Settings,
  SquarePen,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useAbsence } from '../digest/absence.ts';
import { useNeeds } from '../inbox/use-needs.ts';
import { runCommand, shortcutsOf } from '../palette/commands.ts';
import { useCall } from '../state/query.ts';
import { openOverlay, openPage, type Page, useView } from '../state/view.ts';
import { SessionTree } from '../tree/session-tree.tsx';
import { useRows } from '../tree/use-rows.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { EmptyState } from '../ui/states.tsx';
import { Tooltip } from '../ui/tooltip.tsx';
import styles from './sidebar.module.css';

function CommandButton({ id, ...button }: { id: string; icon: LucideIcon; label: string }): ReactNode {
  return <IconButton {...button} shortcut={shortcutsOf({ id })[0]} onPress={() => runCommand(id)} />;
}

function PageLink({ page, children }: { page: Page; children: ReactNode }): ReactNode {
  const current = useView((view) => view.page === page);
  return (
    <button
      type="button"
      className={styles.link}
      aria-current={current ? 'page' : undefined}
      onClick={() => openPage(page)}
    >
      {children}
    </button>
  );
}

function Pages(): ReactNode {
  const needs = useNeeds().length;
  const unread = useAbsence((absence) => absence.unread);
  return (
    <div className={styles.pages} aria-live="polite">
      <PageLink page="inbox">
        <Inbox size={15} />
        <span className="truncate">Needs you</span> {needs > 0 && <Badge tone="attention">{needs}</Badge>}
      </PageLink>
      <PageLink page="digest">
        <History size={15} />
        <span className="truncate">Since you left</span> {unread && <Badge tone="accent">new</Badge>}
      </PageLink>
    </div>
  );
}

function Tree(): ReactNode {
  const rows = useRows();
  if (rows.length === 0)
    return <EmptyState title="No projects yet">The folders you open, and their sessions, show here.</EmptyState>;
  return <SessionTree rows={rows} />;
}

function Pool(): ReactNode {
  const { data: pool } = useCall('pool.state', { project: useView((view) => view.project) }, { keepPrevious: true });
  if (!pool) return null;
  return (
    <Tooltip text="Change how many subagents work at once">
      <Button variant="ghost" size="small" className={styles.pool} onPress={() => openOverlay('pool')}>
        {pool.busy} of {pool.width} slots
      </Button>
    </Tooltip>
  );
}

/** What stays of a hidden sidebar, so that nothing waits unseen. */
export function SidebarRail(): ReactNode {
  const needs = useNeeds().length;
  return (
    <nav aria-label="Sidebar" className={styles.rail}>
      <CommandButton id="sidebar.toggle" icon={PanelLeft} label="Show the sidebar" />
      <CommandButton id="inbox.next" icon={Inbox} label="Needs you" />
      {needs > 0 && <Badge tone="attention">{needs}</Badge>}
    </nav>
  );
}

export function Sidebar(): ReactNode {
  return (
    <nav aria-label="Sidebar" className={styles.sidebar}>
      <div className={styles.top}>
        <span className={styles.name}>Coppice</span>
        <CommandButton id="search.open" icon={Search} label="Search everything" />
        <CommandButton id="session.new" icon={SquarePen} label="New session" />
      </div>
      <Pages />
      <Tree />
      <div className={styles.bottom}>
        <Pool />
        <CommandButton id="usage.open" icon={ChartColumn} label="Usage" />
        <CommandButton id="project.open" icon={FolderPlus} label="Open folder" />
        <CommandButton id="palette.open" icon={Command} label="Commands" />
        <CommandButton id="settings.open" icon={Settings} label="Settings" />
      </div>
    </nav>
  );
}
