// Turns an external agent's diffs, which may be excerpts with no line numbers, into ours.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import type { FileDiff } from '#shared/calls.ts';
import { systemCode } from '#shared/errors.ts';
import { pathWithin } from '../../base/paths.ts';
import { diffOf } from '../../workspace/file-diff.ts';

const MAX_FILE_BYTES = 4 * 2 ** 20;

export interface DiffSource {
  cwd: string;
  excerpts?: boolean;
  /** The files are on another machine. */
  remote?: boolean;
}

const withUnixBreaks = (text: string): string => text.replaceAll('\r\n', '\n');

function textOf(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? withUnixBreaks(readFileSync(path, 'utf8')) : undefined;
  } catch (error) {
    if (!systemCode(error)) throw error;
    return undefined;
  }
}

/** Undefined unless each excerpt has exactly one place in the text, after that of the one before. */
function replaceEach(text: string, pairs: [from: string, to: string][]): string | undefined {
  let [done, rest] = ['', text];
  for (const [from, to] of pairs) {
    const at = rest.indexOf(from);
    if (!from || at < 0 || rest.includes(from, at + 1)) return undefined;
    done += rest.slice(0, at) + to;
    rest = rest.slice(at + from.length);
  }
  return done + rest;
}

function joined(path: string, parts: FileDiff[]): FileDiff {
  const sum = (key: 'added' | 'removed'): number => parts.reduce((total, part) => total + part[key], 0);
  const patch = parts
    .map((part) => part.patch.replace(/^@@.*/gm, '@@ @@').replace(/\n\\ No newline.*/g, ''))
    .join('\n');
  return { path, change: 'modified', patch, added: sum('added'), removed: sum('removed') };
}

/** The file on disk is one side of the change, and with the excerpts swapped it is the other. */
function placed(shown: string, text: string | undefined, parts: acp.Diff[], applied: boolean): FileDiff {
  const pairs = parts.map(({ oldText, newText }): [string, string] => [
    withUnixBreaks(oldText ?? ''),
    withUnixBreaks(newText),
  ]);
  const swaps = applied ? pairs.map(([from, to]): [string, string] => [to, from]) : pairs;
  const other = text === undefined ? undefined : replaceEach(text, swaps);
  if (other !== undefined) return applied ? diffOf(shown, other, text) : diffOf(shown, text, other);
  return joined(
    shown,
    pairs.map(([from, to]) => diffOf(shown, from, to)),
  );
}

/** One for each file. `applied` says whether the call has changed the files yet. */
export function diffsOf({ content }: acp.ToolCallUpdate, source: DiffSource, applied: boolean): FileDiff[] {
  const all = (content ?? []).filter((part) => part.type === 'diff');
  return [...new Set(all.map(({ path }) => path))].flatMap((path) => {
    const parts = all.filter((part) => part.path === path);
    const shown = pathWithin(source.cwd, resolve(source.cwd, path)) ?? path;
    const onDisk = (): string | undefined => (source.remote ? undefined : textOf(resolve(source.cwd, path)));
    const [{ oldText, newText, _meta } = { newText: '' }] = parts;
    if (_meta?.kind === 'delete') return diffOf(shown, oldText ?? '', undefined);
    if (oldText == null || _meta?.kind === 'add') return diffOf(shown, applied ? undefined : onDisk(), newText);
    if (source.excerpts) return placed(shown, onDisk(), parts, applied);
    return parts.map((part) => diffOf(shown, part.oldText ?? undefined, part.newText));
  });
}
