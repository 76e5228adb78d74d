import { Columns2, FolderMinus, FolderSearch, SquarePen, Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { act, attempt } from '../state/act.ts';
import { closeProject } from '../state/projects.ts';
import { getSession } from '../state/sessions.ts';
import { openNewSession, openOverview, openSession } from '../state/view.ts';
import { ActionItems } from '../steering/action-items.tsx';
import { ContextMenu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import type { Row } from './rows.ts';

export interface MenuTarget {
  row: Row;
  at: { x: number; y: number };
}

export function RowMenu({ row: { kind, key }, ...menu }: MenuTarget & { onClose(): void }): ReactNode {
  if (kind === 'project') {
    return (
      <ContextMenu label="Project actions" {...menu}>
        <MenuItem icon={SquarePen} onAction={() => openNewSession(key)}>
          New session
        </MenuItem>
        <MenuItem icon={FolderSearch} onAction={() => act('desktop.reveal', { path: key })}>
          Show in file manager
        </MenuItem>
        <MenuItem icon={FolderMinus} onAction={() => attempt(() => closeProject(key))}>
          Close project
        </MenuItem>
      </ContextMenu>
    );
  }
  const session = getSession(key);
  if (!session) return null;
  return (
    <ContextMenu label="Session actions" {...menu}>
      <MenuItem icon={Columns2} onAction={() => openSession(key, { beside: true })}>
        Open beside
      </MenuItem>
      <MenuItem icon={Table2} onAction={() => openOverview(session.treeId)}>
        Overview
      </MenuItem>
      <MenuSeparator />
      <ActionItems session={session} />
    </ContextMenu>
  );
}
