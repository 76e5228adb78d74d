/** `Mod` is Cmd on macOS and Ctrl elsewhere. The key comes last: a capital letter or a punctuation mark. */
export type Chord = `Mod+${string}`;

export interface MenuCommand {
  title: string;
  /** The first is the one that is shown. */
  keys: readonly Chord[];
}

/** The commands that the native menu and the palette share. */
export const menuCommands = {
  'palette.open': { title: 'Commands…', keys: ['Mod+K', 'Mod+Shift+P'] },
  'session.new': { title: 'New session', keys: ['Mod+N'] },
  'session.goTo': { title: 'Go to session…', keys: ['Mod+P'] },
  'session.stop': { title: 'Stop', keys: ['Mod+.'] },
  'project.open': { title: 'Open folder…', keys: ['Mod+O'] },
  'transcript.jump': { title: 'Jump to message…', keys: ['Mod+Alt+G'] },
  'transcript.find': { title: 'Find in transcript…', keys: ['Mod+F'] },
  'search.open': { title: 'Search everything…', keys: ['Mod+Shift+F'] },
  'inbox.next': { title: 'Next thing that needs you', keys: ['Mod+J'] },
  'settings.open': { title: 'Settings…', keys: ['Mod+,'] },
  'demo.start': { title: 'Run the demo', keys: [] },
  'diagnostics.copy': { title: 'Copy diagnostics', keys: [] },
} as const satisfies Record<string, MenuCommand>;

export type MenuCommandId = keyof typeof menuCommands;

/** The part of a `KeyboardEvent` that decides a chord. */
export interface KeyPress {
  key: string;
  code: string;
  ctrlKey: boolean;
  metaKey: boolean;
  altKey: boolean;
  shiftKey: boolean;
  getModifierState(modifier: 'AltGraph'): boolean;
}

/** The page must call `preventDefault()` on a match, or macOS fires the menu item as well. */
export function matchesChord(press: KeyPress, chord: string, mac: boolean): boolean {
  const parts = chord.split('+');
  const key = parts.at(-1)?.toUpperCase();
  const [mod, other] = mac ? [press.metaKey, press.ctrlKey] : [press.ctrlKey, press.metaKey];
  if (other || mod !== parts.includes('Mod')) return false;
  if (press.altKey !== parts.includes('Alt') || press.shiftKey !== parts.includes('Shift')) return false;
  // Windows reports AltGr as Ctrl+Alt.
  if (!mac && press.getModifierState('AltGraph')) return false;
  if (press.key.toUpperCase() === key) return true;
  // Option+G reports "©", and a Cyrillic or Greek layout reports its own letters: there the key's place decides.
  const foreign = /^\p{L}$/u.test(press.key) && !/\p{Script=Latin}/u.test(press.key);
  return ((mac && press.altKey) || foreign) && press.code === `Key${key}`;
}
