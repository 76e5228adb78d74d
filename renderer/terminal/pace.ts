const MAX_BACKLOG_CHARS = 128 * 1024;
const SKIPPED = '\x1b[0m\r\n\x1b[2m── output skipped ──\x1b[0m\r\n';

/** Writes one piece at a time, and skips ahead when far behind: Ctrl+C must not wait for a flood to be drawn. */
export function paced(write: (data: string, done: () => void) => void): (data: string) => void {
  let backlog = '';
  let busy = false;
  const next = (): void => {
    const data = backlog;
    backlog = '';
    busy = data !== '';
    if (busy) write(data, next);
  };
  return (data) => {
    backlog += data;
    if (backlog.length > 2 * MAX_BACKLOG_CHARS) backlog = SKIPPED + backlog.slice(-MAX_BACKLOG_CHARS);
    if (!busy) next();
  };
}
