export const SCROLLBACK_CHARS = 256 * 1024;

/** Leaves the alternate screen and every mode that a program may have left on, without moving the cursor. */
const RESET = '\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l\x1b[!p';

/** The end of the output, from the start of a line where there is one, so that no escape sequence is cut in two. */
export function tail(output: string): string {
  if (output.length <= SCROLLBACK_CHARS) return output;
  const kept = output.slice(-SCROLLBACK_CHARS);
  return kept.slice(kept.slice(0, 4096).indexOf('\n') + 1);
}

/** What a new shell's output follows. */
export function restored(output: string): string {
  if (!output) return '';
  const inFullScreen = output.lastIndexOf('\x1b[?1049h') > output.lastIndexOf('\x1b[?1049l');
  return `${output}${inFullScreen ? '\x1b[?1049l' : ''}${RESET}\r\n\x1b[2m── new shell ──\x1b[0m\r\n`;
}
