import { matchesChord, menuCommands } from '#shared/menu.ts';
import { contributions } from '../feature.ts';
import { IS_MAC } from '../ui/shortcut.ts';

/** macOS keeps Cmd+` for itself. */
export const TOGGLE_KEY = IS_MAC ? 'Mod+T' : 'Mod+`';
export const SEND_KEY = 'Mod+Shift+L';
export const LEAVE_KEY = 'Shift+Escape';

export type KeyOwner = 'shell' | 'app' | 'copy' | 'paste' | 'leave';

/** Outside macOS, shortcuts and control characters share Ctrl. The app's win unless `allKeys` is on. */
export function ownerOf(press: KeyboardEvent, allKeys: boolean): KeyOwner {
  const is = (chord: string | undefined): boolean => chord !== undefined && matchesChord(press, chord, IS_MAC);
  if (is(LEAVE_KEY)) return 'leave';
  if (IS_MAC) return press.metaKey ? 'app' : 'shell';
  if (!press.ctrlKey) return 'shell';
  if (is('Mod+Shift+C')) return 'copy';
  if (is('Mod+Shift+V')) return 'paste';
  if (is(TOGGLE_KEY)) return 'app';
  if (allKeys && !press.shiftKey) return 'shell';
  const chords = [
    ...Object.values(menuCommands).flatMap(({ keys }): readonly string[] => keys),
    ...contributions('commands').map(({ shortcut }) => shortcut),
  ];
  return chords.some(is) ? 'app' : 'shell';
}
