import { type MenuCommand, matchesChord, menuCommands } from '#shared/menu.ts';
import { type Command, contributions } from '../feature.ts';
import { attempt } from '../state/act.ts';
import { onPush } from '../state/bridge.ts';
import { commandContext, openPanel } from '../state/view.ts';
import { awaitsChoice } from '../ui/dialog.tsx';
import { IS_MAC } from '../ui/shortcut.ts';

const MENU: Record<string, MenuCommand> = menuCommands;

export function shortcutsOf({ id, shortcut }: Pick<Command, 'id' | 'shortcut'>): readonly string[] {
  return MENU[id]?.keys ?? (shortcut ? [shortcut] : []);
}

function allCommands(): Command[] {
  const panels = contributions('panels').map(
    ({ id, title, icon, when }): Command => ({
      id: `panel.${id}`,
      title: `Show ${title}`,
      icon,
      when: ({ session }) => session !== undefined && (when?.(session) ?? true),
      run: () => openPanel(id),
    }),
  );
  return [...contributions('commands'), ...panels];
}

const applies = ({ when }: Command): boolean => when?.(commandContext()) ?? true;

/** The commands that apply where the person is. */
export function availableCommands(): Command[] {
  return allCommands().filter(applies);
}

export function runCommand(id: string): void {
  if (id !== 'session.stop' && awaitsChoice()) return;
  const command = availableCommands().find((each) => each.id === id);
  if (command) void attempt(() => command.run(commandContext()));
}

function runShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.isComposing || event.defaultPrevented) return;
  const command = allCommands().find((each) => shortcutsOf(each).some((chord) => matchesChord(event, chord, IS_MAC)));
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) runCommand(command.id);
}

/** Hears the shortcuts and the native menu until the returned function is called. */
export function listenForCommands(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  // Controls stop the keys that they see, so shortcuts come first. Only a terminal may keep one, for its shell.
  const early = (event: KeyboardEvent): void => {
    if (!(event.target instanceof Element && event.target.closest('.xterm'))) runShortcut(event);
  };
  window.addEventListener('keydown', early, { capture: true, signal });
  window.addEventListener('keydown', runShortcut, { signal });
  signal.addEventListener(
    'abort',
    onPush('command', ({ id }) => runCommand(id)),
  );
  return () => listening.abort();
}
