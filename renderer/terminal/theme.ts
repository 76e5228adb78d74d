import type { ITheme } from '@xterm/xterm';

const TOKENS = {
  background: '--bg',
  foreground: '--text',
  cursor: '--text',
  cursorAccent: '--bg',
  selectionBackground: '--highlight',
  brightBlack: '--text-faint',
  red: '--danger',
  brightRed: '--danger',
  green: '--success',
  brightGreen: '--success',
  blue: '--accent',
  brightBlue: '--accent',
} satisfies ITheme;

/** xterm needs finished colours, so the page is made to resolve each token. Its contrast floor mends the rest. */
export function themeOf(host: HTMLElement): ITheme {
  const probe = host.appendChild(document.createElement('span'));
  const colours = Object.entries(TOKENS).map(([name, token]) => {
    probe.style.color = `var(${token})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}
