import { readdirSync, readFileSync, statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { rethrowBug } from '#shared/errors.ts';
import type { Secrets } from '../base/secrets.ts';
import { truncate } from '../base/truncate.ts';

/**
 * Runs a command and keeps its record in a folder, with no help from the engine, which may be gone. Output goes to
 * parts named for their offset, of which the first and the last two are kept: under 6 MB in all. `dd` passes on each
 * read at once, where `head` and `tail` would buffer. The script outlasts a TERM to its group, to record how the
 * command took it, and starts nothing until the engine has stored its pid and says so. Its arguments are the
 * folder and the words that start the shell; named variables would overwrite the command's own of the same name. Its
 * own tools come from the system, since it runs outside the sandbox and the command may write to a folder of `PATH`.
 */
export const KEEPER_SCRIPT = `
set -- "$@" -c -- "$COPPICE_COMMAND"
read COPPICE_COMMAND || exit
unset COPPICE_COMMAND
[ -z "$MSYSTEM" ] || echo $$ >"$1/group"
trap : TERM INT HUP
{
  trap : TERM INT HUP
  (shift; exec "$@" </dev/null 2>&1)
  echo $? >"$1/exit"
} | {
  trap '' TERM INT HUP
  PATH=/usr/bin:/bin:/run/current-system/sw/bin:$PATH folder=$1 at=0 size=0 previous=0
  while dd bs=16384 count=64 >>"$folder/part-$at"; do
    now=$(($(wc -c <"$folder/part-$at")))
    [ $now -gt $size ] || exit
    size=$now
    [ $size -ge 1048576 ] || continue
    [ $previous = 0 ] || rm -f "$folder/part-$previous"
    previous=$at at=$((at + size)) size=0
  done
  cat >/dev/null
}`;

/** Holds all that is saved for a session outside the database. The session may always read it. */
export function outputFolder(dataFolder: string, sessionId: string): string {
  return join(dataFolder, 'output', sessionId);
}

export function commandFolder(dataFolder: string, sessionId: string, id: string): string {
  return join(outputFolder(dataFolder, sessionId), id.replace(/[^\w-]/g, '_'));
}

export const exitCodeIn = (folder: string): number | undefined => numberIn(join(folder, 'exit'));

/** Git Bash numbers processes in its own way, so there the command's group is written down. */
export const groupIn = (folder: string): number | undefined => numberIn(join(folder, 'group'));

function numberIn(file: string): number | undefined {
  try {
    const text = readFileSync(file, 'utf8');
    return text.endsWith('\n') ? Number(text) : undefined;
  } catch (error) {
    return rethrowBug(error);
  }
}

function offsetsIn(folder: string): number[] {
  try {
    const parts = readdirSync(folder).filter((name) => name.startsWith('part-'));
    return parts.map((name) => Number(name.slice('part-'.length))).sort((a, b) => a - b);
  } catch (error) {
    rethrowBug(error);
    return [];
  }
}

/** How much the command has printed, kept or not. */
export function bytesPrinted(folder: string): number {
  const last = offsetsIn(folder).at(-1) ?? 0;
  return last + (statSync(join(folder, `part-${last}`), { throwIfNoEntry: false })?.size ?? 0);
}

/** As a terminal would leave it: no colours, and only the last state of a progress bar. */
function plain(text: string): string {
  const lines = stripVTControlCharacters(text).replaceAll('\0', '').split('\n');
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n');
}

async function keptOutput(folder: string): Promise<string> {
  const pieces: Buffer[] = [];
  let end = 0;
  for (const offset of offsetsIn(folder)) {
    // A running command's part can be dropped between the listing and the read.
    const part = await readFile(join(folder, `part-${offset}`)).catch(rethrowBug);
    if (!part) continue;
    if (offset > end) pieces.push(Buffer.from(`\n[${offset - end} bytes were not kept]\n`));
    pieces.push(part);
    end = offset + part.length;
  }
  return Buffer.concat(pieces).toString('utf8');
}

/** The last `limit` characters. */
export async function outputTail(secrets: Secrets, folder: string, limit: number): Promise<string> {
  const text = secrets.redact(await keptOutput(folder));
  // A key with a colour code in its middle, as `grep --color` leaves, is whole again only now.
  const tail = secrets.redact(plain(text.slice(-limit)));
  return text.length > limit ? `[earlier output left out]\n${tail}` : tail;
}

/** About `limit` characters: all of the output, or its head and tail and where the rest is. */
export async function boundedOutput(secrets: Secrets, folder: string, limit: number): Promise<string> {
  const text = secrets.redact(await keptOutput(folder));
  if (text.length <= limit) return plain(text);
  const path = join(folder, 'output.txt');
  const rest = await writeFile(path, text).then(
    () => `Read or search the saved output at ${path}`,
    (error: unknown) => rethrowBug(error) ?? 'The rest could not be saved.',
  );
  const gap = (): string => `\n\n[The middle of ${bytesPrinted(folder)} bytes is left out. ${rest}]\n\n`;
  return plain(truncate(text, limit, { headShare: 1 / 3, gap }));
}
