export const IS_MAC = navigator.userAgent.includes('Macintosh');

const MAC_KEYS: Record<string, string> = { Mod: '⌘', Ctrl: '⌃', Alt: '⌥', Shift: '⇧' };
const KEYS: Record<string, string> = { Mod: 'Ctrl', Escape: 'Esc', Up: '↑', Down: '↓', Left: '←', Right: '→' };

/** The caps of a shortcut such as `Mod+Shift+F`, as this platform writes them. */
export function keyCaps(shortcut: string): string[] {
  return shortcut.split('+').map((key) => (IS_MAC ? MAC_KEYS[key] : undefined) ?? KEYS[key] ?? key);
}
