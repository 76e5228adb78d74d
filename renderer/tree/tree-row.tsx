import { Archive, ChevronRight, Ellipsis, type LucideIcon, Plus } from 'lucide-react';
import { type MouseEvent, memo, type ReactNode } from 'react';
import { mostUrgent } from '../state/rollup.ts';
import { useSessions } from '../state/sessions.ts';
import { focusComposer, openNewSession, openSession, useView, type ViewState } from '../state/view.ts';
import { baseName } from '../ui/format.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { setExpanded } from './expansion.ts';
import type { Row } from './rows.ts';
import { SessionLabel } from './session-label.tsx';
import styles from './tree.module.css';

const INDENT_PX = 14;

export function rowElementId({ key }: Row): string {
  return `row-${encodeURIComponent(key)}`;
}

export function activateRow(row: Row, beside: boolean): void {
  if (row.kind === 'session') openSession(row.key, { beside });
  else if (row.kind === 'project') openNewSession(row.key);
  else setExpanded([row.key], !row.expanded);
}

function isShown({ kind, key }: Row, { page, project, sessionId, secondId }: ViewState): boolean {
  if (page === 'inbox' || page === 'digest') return false;
  return kind === 'project' ? sessionId === undefined && project === key : sessionId === key || secondId === key;
}

interface RowButtonProps {
  icon: LucideIcon;
  title: string;
  className: string | undefined;
  onClick(event: MouseEvent): void;
}

/** For the pointer only: the keyboard has the tree's own keys for the same things. */
function RowButton({ icon: Icon, onClick, ...props }: RowButtonProps): ReactNode {
  return (
    <span
      {...props}
      aria-hidden
      onClick={(event) => {
        event.stopPropagation();
        onClick(event);
      }}
    >
      <Icon size={13} />
    </span>
  );
}

function ProjectLabel({ path, within, collapsed }: { path: string; within?: string; collapsed: boolean }): ReactNode {
  const urgent = useSessions(({ byId }) =>
    collapsed
      ? mostUrgent([...byId.values()].filter(({ project, archived }) => project === path && !archived))
      : undefined,
  );
  return (
    <div className={styles.line}>
      <span className={styles.project} title={path}>
        {baseName(path)}
      </span>
      {within && <span className={styles.inline}>in {within}</span>}
      <span className={styles.trailing}>{urgent && <StatusIcon kind={urgent} />}</span>
    </div>
  );
}

interface TreeRowProps {
  row: Row;
  isCursor: boolean;
  onCursor(key: string): void;
  onMenu(row: Row, at: { x: number; y: number }): void;
}

export const TreeRow = memo(({ row, isCursor, onCursor, onMenu }: TreeRowProps): ReactNode => {
  const shown = useView((view) => isShown(row, view));
  const collapsed = row.expanded === false;

  function openMenu(event: MouseEvent): void {
    event.preventDefault();
    onMenu(row, { x: event.clientX, y: event.clientY });
  }

  function open(event: MouseEvent): void {
    onCursor(row.key);
    activateRow(row, event.altKey);
  }

  function startSession(): void {
    openNewSession(row.key);
    focusComposer();
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys.
    <div
      id={rowElementId(row)}
      role="treeitem"
      aria-level={row.level}
      aria-expanded={row.expanded}
      aria-selected={shown}
      className={styles.row}
      data-kind={row.kind}
      data-cursor={isCursor || undefined}
      style={{ paddingLeft: Math.max(0, row.level - 2) * INDENT_PX }}
      onClick={open}
      onContextMenu={openMenu}
    >
      <RowButton
        icon={ChevronRight}
        title={collapsed ? 'Expand' : 'Collapse'}
        className={styles.twisty}
        onClick={() => setExpanded([row.key], collapsed)}
      />
      {row.kind === 'project' && <ProjectLabel path={row.key} within={row.within} collapsed={collapsed} />}
      {row.kind === 'session' && <SessionLabel id={row.key} collapsed={collapsed} />}
      {row.kind === 'archive' && (
        <div className={styles.line}>
          <Archive size={14} />
          {row.count} archived
        </div>
      )}
      <span className={styles.buttons}>
        {row.kind === 'project' && (
          <RowButton icon={Plus} title="New session" className={styles.button} onClick={startSession} />
        )}
        {row.kind !== 'archive' && (
          <RowButton icon={Ellipsis} title="Actions" className={styles.button} onClick={openMenu} />
        )}
      </span>
    </div>
  );
});
