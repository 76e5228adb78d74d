import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { CommandContext } from '../feature.ts';
import { isTouchOnly } from '../ui/screen.ts';
import { getSession } from './sessions.ts';

export type Page = 'session' | 'overview' | 'tasks' | 'inbox' | 'digest' | 'usage';

/** An event that the session's transcript is to scroll to and highlight. */
export interface Reveal {
  sessionId: string;
  index: number;
  /** The words to bring into sight, in an event that may be long. */
  text?: string;
}

export interface ViewState {
  project?: string;
  /** Without one, the main pane shows the new-session composer. */
  sessionId?: string;
  /** The session that is open beside it. */
  secondId?: string;
  focusedPane: 'main' | 'second';
  page: Page;
  /** The id of the open right-hand panel. */
  panel?: string;
  sidebarHidden?: boolean;
  /** What a phone shows in place of the main pane. */
  phoneScreen?: 'tree' | 'panel';
  overlay?: { id: string; argument?: string };
  reveal?: Reveal;
}

export const useView = create<ViewState>()(
  persist((): ViewState => ({ focusedPane: 'main', page: 'session' }), {
    name: 'coppice.view',
    partialize: ({ overlay, reveal, ...lasting }) => lasting,
  }),
);

export function focusedSessionId({ page, focusedPane, sessionId, secondId }: ViewState): string | undefined {
  if (page === 'inbox' || page === 'digest') return undefined;
  return (focusedPane === 'second' ? secondId : undefined) ?? sessionId;
}

export function commandContext(): CommandContext {
  const view = useView.getState();
  const session = getSession(focusedSessionId(view));
  return { project: session?.project ?? view.project, session };
}

/** Shows the session's transcript, at the event `index` if one is given. */
export function openSession(
  id: string,
  { index, text, beside }: Partial<Omit<Reveal, 'sessionId'>> & { beside?: boolean } = {},
): void {
  const { sessionId, secondId, project } = useView.getState();
  const reveal = index === undefined ? undefined : { sessionId: id, index, text };
  const shown = { page: 'session', overlay: undefined, phoneScreen: undefined, reveal } as const;
  if (id === secondId || (beside && sessionId !== undefined && id !== sessionId)) {
    useView.setState({ ...shown, secondId: id, focusedPane: 'second' });
  } else {
    useView.setState({ ...shown, sessionId: id, focusedPane: 'main', project: getSession(id)?.project ?? project });
  }
}

/** Shows the new-session composer, for the current project unless another is named. */
export function openNewSession(project = useView.getState().project): void {
  useView.setState({ project, sessionId: undefined, secondId: undefined, focusedPane: 'main' });
  openPage('session');
}

export function closeSecondPane(): void {
  useView.setState({ secondId: undefined, focusedPane: 'main' });
}

export function openPage(page: Page): void {
  useView.setState({ page, overlay: undefined, phoneScreen: undefined });
}

/** Without an id, closes the right-hand pane. */
export function openPanel(panel: string | undefined): void {
  useView.setState({ panel, phoneScreen: panel === undefined ? undefined : 'panel' });
}

/** One overlay is open at a time. */
export function openOverlay(id: string, argument?: string): void {
  useView.setState({ overlay: { id, argument } });
}

export function closeOverlay(): void {
  useView.setState({ overlay: undefined });
}

/** The overlay's state while it is the open one. */
export function useOverlay(id: string): ViewState['overlay'] {
  return useView(({ overlay }) => (overlay?.id === id ? overlay : undefined));
}

/** What the session's transcript has yet to show. Each request is a new object; end it with `clearReveal`. */
export function useReveal(sessionId: string): Reveal | undefined {
  return useView(({ reveal }) => (reveal?.sessionId === sessionId ? reveal : undefined));
}

export function clearReveal(): void {
  useView.setState({ reveal: undefined });
}

/** Shows the table of the tree's agents. */
export function openOverview(treeId: string): void {
  closeSecondPane();
  openSession(treeId);
  openPage('overview');
}

/** Moves the focus to the focused pane's composer, once the view has been drawn. */
export function focusComposer(): void {
  if (isTouchOnly()) return;
  requestAnimationFrame(() => {
    const pane = `[data-pane="${useView.getState().focusedPane}"]`;
    document.querySelector<HTMLElement>(`${pane} [aria-label="Message"]`)?.focus();
  });
}
