import type { ReviewedFile, ReviewGroup } from '#shared/review.ts';
import { type Hunk, type PatchLine, parsePatch } from '../code/patch.ts';

export type Layout = 'unified' | 'split';

/** One line across a unified diff, or the two sides of a split one. */
export type DiffRow = [PatchLine] | [PatchLine | undefined, PatchLine | undefined];

export type FileItem = { key: string; group: ReviewGroup; file: ReviewedFile } & (
  | { kind: 'file'; open: boolean }
  | { kind: 'note' }
  | { kind: 'hunk'; number: number; hunk: Hunk }
  | { kind: 'rows'; rows: DiffRow[] }
);

/** `end` is room after the last group, so that it too can be scrolled to the top. */
export type DiffItem =
  | FileItem
  | { key: string; group: ReviewGroup; kind: 'group'; open: boolean }
  | { key: string; group: ReviewGroup; kind: 'end' };

/** Names a group, or a file in it. */
export function keyOf({ sessionId, holderId }: ReviewGroup, path?: string): string {
  return [sessionId, holderId, ...(path === undefined ? [] : [path])].join('\0');
}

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

function fileItems(group: ReviewGroup, file: ReviewedFile, layout: Layout, open: boolean): FileItem[] {
  const key = keyOf(group, file.path);
  const items: FileItem[] = [{ kind: 'file', key, group, file, open }];
  if (!open) return items;
  if (file.doubt || file.from || !file.patch) items.push({ kind: 'note', key: `${key}\0note`, group, file });
  for (const [number, hunk] of parsePatch(file.patch).entries()) {
    const paired = layout === 'split' && file.change === 'modified';
    const rows = paired ? pairLines(hunk.lines) : hunk.lines.map((line): DiffRow => [line]);
    items.push({ kind: 'hunk', key: `${key}\0${number}`, group, file, number, hunk });
    for (let at = 0; at < rows.length; at += ROWS_A_BLOCK) {
      items.push({
        kind: 'rows',
        key: `${key}\0${number}\0${at}`,
        group,
        file,
        rows: rows.slice(at, at + ROWS_A_BLOCK),
      });
    }
  }
  return items;
}

/** `folds` says by key what the person has opened or closed. Otherwise all is open but the files that were viewed. */
export function diffItems(
  groups: ReviewGroup[],
  { layout, headed }: { layout: Layout; headed: boolean },
  folds: ReadonlyMap<string, boolean | undefined>,
): DiffItem[] {
  const items = groups.flatMap((group): DiffItem[] => {
    const open = !headed || (folds.get(keyOf(group)) ?? true);
    const body = (open ? group.files : []).flatMap((file) =>
      fileItems(group, file, layout, folds.get(keyOf(group, file.path)) ?? !file.viewed),
    );
    return headed ? [{ kind: 'group', key: keyOf(group), group, open }, ...body] : body;
  });
  const last = groups.at(-1);
  return last && groups.length > 1 ? [...items, { kind: 'end', key: 'end', group: last }] : items;
}
