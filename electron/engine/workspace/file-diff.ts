import { structuredPatch } from 'diff';
import type { FileDiff } from '#shared/calls.ts';

const MAX_PATCH_CHARS = 200_000;
/** Comparing takes time with the square of this. Past it, the file shows as replaced whole. */
const MAX_EDITS = 1500;

function linesOf(text: string, sign: string): string[] {
  return text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line)
    : [];
}

function hunksOf(before: string, after: string): string[] {
  const patch =
    before && after && structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDITS });
  if (patch) {
    return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]);
  }
  if (before === after) return [];
  const [old, next] = [linesOf(before, '-'), linesOf(after, '+')];
  return [`@@ -${before ? 1 : 0},${old.length} +${after ? 1 : 0},${next.length} @@`, ...old, ...next];
}

/** No text means no file. The counts are always whole; a very long patch is cut. */
export function diffOf(path: string, before: string | undefined, after: string | undefined): FileDiff {
  const lines = hunksOf((before ?? '').replaceAll('\r\n', '\n'), (after ?? '').replaceAll('\r\n', '\n'));
  const patch = lines.join('\n');
  return {
    path,
    change: before === undefined ? 'added' : after === undefined ? 'deleted' : 'modified',
    patch:
      patch.length > MAX_PATCH_CHARS ? `${patch.slice(0, MAX_PATCH_CHARS)}\n\\ The rest is too long to show` : patch,
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
  };
}
