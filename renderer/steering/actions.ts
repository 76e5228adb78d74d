import {
  Archive,
  ArchiveRestore,
  CircleStop,
  Coins,
  FileJson,
  FileText,
  Flag,
  type LucideIcon,
  Megaphone,
  Pause,
  Pencil,
  Play,
  RotateCw,
  Square,
  Trash2,
} from 'lucide-react';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { call } from '../state/bridge.ts';
import { subtreeOf } from '../state/session-index.ts';
import { getSession, useSessions } from '../state/sessions.ts';
import { openOverlay } from '../state/view.ts';
import { archiveSession, deleteSession, exportTree } from './housekeeping.ts';

/** Something to do to a session. The palette, the header's menu and the tree's menu all offer this one list. */
export interface SessionAction {
  id: string;
  title: string;
  icon: LucideIcon;
  danger?: boolean;
  /** Also offered for a tree that another process runs. */
  readOnly?: boolean;
  when?(session: Session): boolean;
  run(session: Session): unknown;
}

const subtree = (id: string): Session[] => subtreeOf(useSessions.getState(), id);
const active = ({ status }: Session): boolean => isActive(status);
const childrenRun = ({ id }: Session): boolean => subtree(id).slice(1).some(active);
const paused = ({ treeId }: Session): boolean => getSession(treeId)?.pause !== undefined;

const STEERING: SessionAction[] = [
  {
    id: 'session.broadcast',
    title: 'Message all running children…',
    icon: Megaphone,
    when: childrenRun,
    run: ({ id }) => openOverlay('broadcast', id),
  },
  {
    id: 'session.wrapUp',
    title: 'Wrap up now',
    icon: Flag,
    when: (session) => active(session) && !session.wrappingUp,
    run: ({ id }) => call('sessions.wrapUp', { sessionId: id }),
  },
  {
    id: 'session.retry',
    title: 'Retry',
    icon: RotateCw,
    when: ({ status }) => status.kind === 'failed' || status.kind === 'stopped',
    run: ({ id }) => call('sessions.retry', { sessionId: id }),
  },
  {
    id: 'session.retryNow',
    title: 'Retry now',
    icon: RotateCw,
    when: ({ status }) => status.kind === 'retrying' || (status.kind === 'working' && status.phase === 'model'),
    run: ({ id }) => call('sessions.retry', { sessionId: id }),
  },
  {
    id: 'tree.pause',
    title: 'Pause the whole tree',
    icon: Pause,
    when: (session) => !paused(session) && subtree(session.treeId).some(active),
    run: ({ id }) => call('sessions.pause', { sessionId: id }),
  },
  {
    id: 'tree.resume',
    title: 'Resume the whole tree',
    icon: Play,
    when: (session) => paused(session) || subtree(session.treeId).some(({ status }) => status.kind === 'interrupted'),
    run: ({ id }) => call('sessions.resume', { sessionId: id }),
  },
  {
    id: 'session.stopOnly',
    title: 'Stop only this agent',
    icon: CircleStop,
    when: (session) => active(session) && childrenRun(session),
    run: ({ id }) => call('sessions.stop', { sessionId: id, subtree: false }),
  },
  {
    id: 'session.stop',
    title: 'Stop, with all children',
    icon: Square,
    when: ({ id }) => subtree(id).some(active),
    run: ({ id }) => call('sessions.stop', { sessionId: id, subtree: true }),
  },
];

const KEEPING: SessionAction[] = [
  { id: 'session.rename', title: 'Rename…', icon: Pencil, run: ({ id }) => openOverlay('rename', id) },
  { id: 'tree.budget', title: 'Set the budget…', icon: Coins, run: ({ treeId }) => openOverlay('budget', treeId) },
  {
    id: 'tree.exportMarkdown',
    title: 'Export as Markdown…',
    icon: FileText,
    readOnly: true,
    run: ({ treeId }) => exportTree(treeId, 'markdown'),
  },
  {
    id: 'tree.exportJson',
    title: 'Export as JSON…',
    icon: FileJson,
    readOnly: true,
    run: ({ treeId }) => exportTree(treeId, 'json'),
  },
];

const REMOVING: SessionAction[] = [
  { id: 'session.archive', title: 'Archive', icon: Archive, when: ({ archived }) => !archived, run: archiveSession },
  {
    id: 'session.unarchive',
    title: 'Unarchive',
    icon: ArchiveRestore,
    when: ({ archived }) => archived === true,
    run: ({ id }) => call('sessions.update', { sessionId: id, archived: false }),
  },
  { id: 'session.delete', title: 'Delete…', icon: Trash2, danger: true, run: deleteSession },
];

export const ACTION_GROUPS = [STEERING, KEEPING, REMOVING];

export function isOffered({ readOnly, when }: SessionAction, session: Session): boolean {
  return (readOnly || !session.elsewhere) && (when?.(session) ?? true);
}
