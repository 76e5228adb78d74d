import type { ReviewFile } from '#shared/landing.ts';
import { type PatchLine, parsePatch } from '../code/patch.ts';

export type Layout = 'unified' | 'split';

/** One line across a unified diff, or the two sides of a split one. */
export type DiffRow = [PatchLine] | [PatchLine | undefined, PatchLine | undefined];

export type DiffItem = { key: string; file: ReviewFile } & (
  | { kind: 'file'; open: boolean }
  | { kind: 'note' }
  | { kind: 'hunk'; hunk: number; header: string }
  | { kind: 'rows'; rows: DiffRow[] }
);

/** Rows are drawn and highlighted a block at a time, so a diff of any length costs what a screenful does. */
const ROWS_A_BLOCK = 40;

/** Puts each run of removed lines beside the added lines that follow it. */
export function pairLines(lines: readonly PatchLine[]): DiffRow[] {
  const rows: [PatchLine | undefined, PatchLine | undefined][] = [];
  let unpaired = 0;
  for (const line of lines) {
    if (line.kind === 'removed') {
      rows.push([line, undefined]);
    } else if (line.kind === 'added') {
      rows[unpaired] = [rows[unpaired]?.[0], line];
      unpaired++;
    } else {
      unpaired = rows.push([line, line]);
    }
  }
  return rows;
}

function bodyOf(file: ReviewFile, layout: Layout): DiffItem[] {
  return parsePatch(file.patch).flatMap(({ header, lines }, hunk) => {
    const paired = layout === 'split' && file.change === 'modified';
    const rows = paired ? pairLines(lines) : lines.map((line): DiffRow => [line]);
    const key = `${file.path}\0${hunk}`;
    const items: DiffItem[] = file.change === 'modified' ? [{ kind: 'hunk', key, file, hunk, header }] : [];
    for (let at = 0; at < rows.length; at += ROWS_A_BLOCK) {
      items.push({ kind: 'rows', key: `${key}\0${at}`, file, rows: rows.slice(at, at + ROWS_A_BLOCK) });
    }
    return items;
  });
}

export function diffItems(files: ReviewFile[], layout: Layout, isOpen: (file: ReviewFile) => boolean): DiffItem[] {
  return files.flatMap((file): DiffItem[] => {
    const head: DiffItem = { kind: 'file', key: file.path, file, open: isOpen(file) };
    if (!head.open) return [head];
    const note: DiffItem[] = file.doubt || !file.patch ? [{ kind: 'note', key: `${file.path}\0note`, file }] : [];
    return [head, ...note, ...bodyOf(file, layout)];
  });
}
