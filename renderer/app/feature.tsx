import {
  ClipboardCopy,
  FolderMinus,
  FolderOpen,
  ListCollapse,
  ListTree,
  MessageSquare,
  PanelLeft,
  PanelRightClose,
  Sprout,
  SquarePen,
  Table2,
  X,
} from 'lucide-react';
import type { Command, CommandContext, WindowFeature } from '../feature.ts';
import { call } from '../state/bridge.ts';
import { closeProject, pickProject } from '../state/projects.ts';
import {
  closeSecondPane,
  focusComposer,
  openNewSession,
  openOverview,
  openPage,
  openPanel,
  openSession,
  useView,
} from '../state/view.ts';
import { TREE_ID } from '../tree/session-tree.tsx';
import { IN_BROWSER } from '../ui/screen.ts';
import { toast } from '../ui/toast.tsx';
import { VERBOSITIES } from './session-header.tsx';

const inSession = ({ session }: CommandContext): boolean => session !== undefined;

function newSession({ project }: CommandContext): void {
  openNewSession(project);
  focusComposer();
}

function focusTree(): void {
  useView.setState({ sidebarHidden: false });
  requestAnimationFrame(() => document.getElementById(TREE_ID)?.focus());
}

function goToComposer(): void {
  openPage('session');
  focusComposer();
}

async function startDemo(): Promise<void> {
  const { sessionId, project } = await call('demo.start', {});
  openNewSession(project);
  openSession(sessionId);
}

async function copyDiagnostics(): Promise<void> {
  await call('desktop.copyDiagnostics', {});
  toast('Diagnostics copied.');
}

const verbosityCommands = VERBOSITIES.map(
  ({ value, label }): Command => ({
    id: `verbosity.${value}`,
    title: `Verbosity: ${label}`,
    icon: ListCollapse,
    when: ({ session }) => session !== undefined && !session.elsewhere,
    run: ({ session }) => session && call('sessions.update', { sessionId: session.id, verbosity: value }),
  }),
);

export const feature: WindowFeature = {
  commands: [
    { id: 'session.new', order: 10, title: 'New session', icon: SquarePen, run: newSession },
    {
      id: 'tree.overview',
      order: 20,
      title: 'Overview of this tree',
      icon: Table2,
      shortcut: 'Mod+Shift+O',
      when: inSession,
      run: ({ session }) => session && openOverview(session.treeId),
    },
    { id: 'project.open', title: 'Open folder…', icon: FolderOpen, run: pickProject },
    {
      id: 'project.close',
      title: 'Close project',
      icon: FolderMinus,
      when: ({ project }) => project !== undefined,
      run: ({ project }) => project && closeProject(project),
    },
    ...verbosityCommands,
    { id: 'focus.tree', title: 'Go to the tree', icon: ListTree, shortcut: 'Mod+Shift+E', run: focusTree },
    { id: 'focus.composer', title: 'Go to the composer', icon: MessageSquare, shortcut: 'Mod+L', run: goToComposer },
    {
      id: 'sidebar.toggle',
      title: 'Show or hide the sidebar',
      icon: PanelLeft,
      shortcut: 'Mod+B',
      run: () => useView.setState(({ sidebarHidden }) => ({ sidebarHidden: !sidebarHidden })),
    },
    {
      id: 'panel.close',
      title: 'Close the panel',
      icon: PanelRightClose,
      when: (place) => inSession(place) && useView.getState().panel !== undefined,
      run: () => openPanel(undefined),
    },
    {
      id: 'pane.close',
      title: 'Close the second session',
      icon: X,
      when: () => useView.getState().secondId !== undefined,
      run: closeSecondPane,
    },
    { id: 'demo.start', order: 200, title: 'Run the demo', icon: Sprout, run: startDemo },
    {
      id: 'diagnostics.copy',
      order: 200,
      title: 'Copy diagnostics',
      icon: ClipboardCopy,
      when: () => !IN_BROWSER,
      run: copyDiagnostics,
    },
  ],
};
