import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { insertIntoComposer } from '../composer/drafts.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/query.ts';
import { openPanel } from '../state/view.ts';

export const TERMINAL_PANEL = 'terminal';

interface TerminalState {
  /** The terminal that each session shows. */
  shown: Record<string, string>;
  /** A terminal takes the focus only when the person has just asked for it. */
  toFocus?: string;
  selection: string;
  /** Gives the shell the keys that are otherwise the app's shortcuts. */
  allKeys: boolean;
}

export const useTerminals = create<TerminalState>()(
  persist((): TerminalState => ({ shown: {}, selection: '', allKeys: false }), {
    name: 'coppice.terminals',
    partialize: ({ shown, allKeys }) => ({ shown, allKeys }),
  }),
);

export function showTerminal(sessionId: string, id: string, { focus }: { focus: boolean }): void {
  useTerminals.setState(({ shown }) => ({ shown: { ...shown, [sessionId]: id }, toFocus: focus ? id : undefined }));
  openPanel(TERMINAL_PANEL);
}

export async function openTerminal(sessionId: string): Promise<void> {
  const { id } = await call('terminals.open', { sessionId });
  await refresh('terminals');
  showTerminal(sessionId, id, { focus: true });
}

/** Goes to the session's terminal, opening one if it has none. */
export async function focusTerminal(sessionId: string): Promise<void> {
  const all = await call('terminals.list', { sessionId });
  const terminal = all.find(({ id }) => id === useTerminals.getState().shown[sessionId]) ?? all.at(-1);
  if (terminal) showTerminal(sessionId, terminal.id, { focus: true });
  else await openTerminal(sessionId);
}

/** Puts the selection in the session's composer, where the person can say what it is about. */
export function sendSelection(sessionId: string): void {
  const text = useTerminals.getState().selection.trimEnd();
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  insertIntoComposer(sessionId, `From my terminal:\n${fence}\n${text}\n${fence}\n`);
}
