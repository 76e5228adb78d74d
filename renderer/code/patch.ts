export interface PatchLine {
  kind: 'context' | 'added' | 'removed';
  text: string;
  /** The line's number in the old file, unless it was added. */
  before?: number;
  /** The line's number in the new file, unless it was removed. */
  after?: number;
  /** The file ends here without a line break. */
  unterminated?: boolean;
}

export interface Hunk {
  header: string;
  lines: PatchLine[];
}

/** An excerpt whose place in its file is unknown has no numbers. */
const HEADER = /^@@ (?:-(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? )?@@/;

/** Reads the hunks of one file's unified diff. Anything before the first `@@` is skipped. */
export function parsePatch(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let before = 0;
  let after = 0;
  const known = (number: number): number | undefined => (Number.isNaN(number) ? undefined : number);
  for (const raw of patch.replace(/\n$/, '').split('\n')) {
    const header = HEADER.exec(raw);
    const lines = hunks.at(-1)?.lines;
    const text = raw.slice(1).replace(/\r$/, '');
    if (header) {
      hunks.push({ header: raw, lines: [] });
      before = Number(header[1]);
      after = Number(header[2]);
    } else if (raw.startsWith('+')) lines?.push({ kind: 'added', text, after: known(after++) });
    else if (raw.startsWith('-')) lines?.push({ kind: 'removed', text, before: known(before++) });
    else if (raw.startsWith('\\')) {
      const last = lines?.at(-1);
      if (last) last.unterminated = true;
    } else lines?.push({ kind: 'context', text, before: known(before++), after: known(after++) });
  }
  return hunks;
}
