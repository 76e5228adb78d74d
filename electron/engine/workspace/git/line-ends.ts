import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Place } from './git.ts';
import { readBlob } from './merge.ts';
import { type Change, isRegular } from './trees.ts';

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/**
 * Where git converts line ends, a file on disk may have other ones than a checkout gives it. This rewrites the staged
 * version with those on disk, provided that git is seen to store both as the same text.
 */
export async function keepLineEnds(place: Place, { path, before, after }: Change, staged: string): Promise<void> {
  if (!isRegular(before) || !isRegular(after)) return;
  const [old, next] = await Promise.all([readFile(join(place.root, path)), readFile(staged)]);
  const crlf = old.includes('\r\n');
  if (crlf === next.includes('\r\n') || !old.includes('\n') || old.includes(0) || next.includes(0)) return;
  const [was, is] = await Promise.all([readBlob(place, before), readBlob(place, after)]);
  const text = withLf(next.toString('latin1'));
  if (was.toString('latin1') !== withLf(old.toString('latin1')) || is.toString('latin1') !== text) return;
  await writeFile(staged, crlf ? text.replaceAll('\n', '\r\n') : text, 'latin1');
}
