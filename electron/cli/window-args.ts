import { resolve } from 'node:path';

export interface WindowArgs {
  folders: string[];
  demo: boolean;
}

/** Reads `[DIR] [--demo]`. Any other switch is Chromium's, which joins a value to its switch with `=`. */
export function parseWindowArgs(argv: string[], cwd: string): WindowArgs {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const options = argv.slice(0, end);
  const names = [...options.filter((arg) => !arg.startsWith('-')), ...argv.slice(end + 1)];
  return { folders: names.map((name) => resolve(cwd, name)), demo: options.includes('--demo') };
}

/** Whether the arguments ask for something other than the window. */
export function isHeadless([first = '']: string[]): boolean {
  return ['run', 'acp', 'serve', '--help', '-h', '--version', '-v'].includes(first);
}
