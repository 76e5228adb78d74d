import { MessageSquareQuote, Plus, SquareTerminal } from 'lucide-react';
import { focusComposer } from '../composer/drafts.ts';
import type { CommandContext, WindowFeature } from '../feature.ts';
import { SEND_KEY, TOGGLE_KEY } from './keys.ts';
import { focusTerminal, openTerminal, sendSelection, TERMINAL_PANEL, useTerminals } from './state.ts';
import { TerminalPanel } from './terminal-panel.tsx';

const inSession = ({ session }: CommandContext): boolean => session !== undefined;

export const feature: WindowFeature = {
  panels: [{ id: TERMINAL_PANEL, order: 120, title: 'Terminal', icon: SquareTerminal, component: TerminalPanel }],
  commands: [
    {
      id: 'terminal.toggle',
      title: 'Go to the terminal, or back',
      icon: SquareTerminal,
      shortcut: TOGGLE_KEY,
      when: inSession,
      run: ({ session }) =>
        session && (document.activeElement?.closest('.xterm') ? focusComposer(session.id) : focusTerminal(session.id)),
    },
    {
      id: 'terminal.new',
      title: 'New terminal',
      icon: Plus,
      when: inSession,
      run: ({ session }) => session && openTerminal(session.id),
    },
    {
      id: 'terminal.send',
      title: 'Send terminal selection to the agent',
      icon: MessageSquareQuote,
      shortcut: SEND_KEY,
      when: (place) => inSession(place) && useTerminals.getState().selection.trim() !== '',
      run: ({ session }) => session && sendSelection(session.id),
    },
  ],
};
