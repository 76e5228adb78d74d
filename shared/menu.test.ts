import { expect, test } from 'vitest';
import { type KeyPress, matchesChord } from './menu.ts';

const press = (key: string, held: Partial<KeyPress> = {}): KeyPress => ({
  ...{ key, code: 'KeyG', ctrlKey: false, metaKey: false, altKey: false, shiftKey: false },
  getModifierState: () => false,
  ...held,
});
const ctrlAlt = { ctrlKey: true, altKey: true };

test('a chord needs exactly its modifiers, with Cmd on macOS and Ctrl elsewhere', () => {
  expect(matchesChord(press('g', ctrlAlt), 'Mod+Alt+G', false)).toBe(true);
  expect(matchesChord(press('g', ctrlAlt), 'Mod+Alt+G', true)).toBe(false);
  expect(matchesChord(press('G', { ...ctrlAlt, shiftKey: true }), 'Mod+Alt+G', false)).toBe(false);
  expect(matchesChord(press('g', ctrlAlt), 'Mod+G', false)).toBe(false);
});

test('AltGr+G is left to type its character', () => {
  expect(matchesChord(press('g', { ...ctrlAlt, getModifierState: () => true }), 'Mod+Alt+G', false)).toBe(false);
  expect(matchesChord(press(']', ctrlAlt), 'Mod+Alt+G', false)).toBe(false);
  expect(matchesChord(press('ŋ', ctrlAlt), 'Mod+Alt+G', false)).toBe(false);
});

test('Option+G on macOS and a Cyrillic layout are matched by the place of the key', () => {
  expect(matchesChord(press('©', { metaKey: true, altKey: true }), 'Mod+Alt+G', true)).toBe(true);
  expect(matchesChord(press('п', ctrlAlt), 'Mod+Alt+G', false)).toBe(true);
});
