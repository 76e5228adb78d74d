import { Fault } from '#shared/errors.ts';

export interface HunkLine {
  sign: ' ' | '-' | '+';
  text: string;
}

export interface Hunk {
  /** Lines to find first, such as the start of the enclosing function. */
  anchors: string[];
  lines: HunkLine[];
  atEnd: boolean;
}

export type FilePatch =
  | { kind: 'add'; path: string; lines: string[] }
  | { kind: 'delete'; path: string }
  | { kind: 'update'; path: string; moveTo?: string; hunks: Hunk[] };

/** In Lark, for providers that hold a model's output to a grammar. */
export const PATCH_GRAMMAR = `start: "*** Begin Patch" LF file+ "*** End Patch" LF?
file: added | deleted | updated
added: "*** Add File: " text LF ("+" text? LF)+
deleted: "*** Delete File: " text LF
updated: "*** Update File: " text LF moved? (anchor | line)* ending?
moved: "*** Move to: " text LF
anchor: ("@@" | "@@ " text) LF
line: (" " | "-" | "+") text? LF
ending: "*** End of File" LF
text: /.+/
%import common.LF
`;

function openFile(line: string): FilePatch | undefined {
  const [, verb, path = ''] = /^\*\*\* (Add|Delete|Update) File: *(\S.*)$/.exec(line.trimEnd()) ?? [];
  if (verb === 'Add') return { kind: 'add', path, lines: [] };
  if (verb === 'Delete') return { kind: 'delete', path };
  return verb ? { kind: 'update', path, hunks: [] } : undefined;
}

/** False if the line has no place in an update. */
function extendUpdate(file: Extract<FilePatch, { kind: 'update' }>, line: string): boolean {
  let hunk = file.hunks.at(-1);
  if (line.startsWith('*** Move to: ') && !hunk) {
    file.moveTo = line.slice('*** Move to: '.length).trim();
    return true;
  }
  if (!hunk || (line.startsWith('@@') && hunk.lines.length > 0)) {
    hunk = { anchors: [], lines: [], atEnd: false };
    file.hunks.push(hunk);
  }
  // Models drop the space that marks an empty line as context.
  const sign = line[0] ?? ' ';
  if (line.startsWith('@@')) {
    const anchor = line.replace(/^@@( -\d+(,\d+)? \+\d+(,\d+)? @@)?/, '').trim();
    if (anchor) hunk.anchors.push(anchor);
  } else if (line.trimEnd() === '*** End of File') hunk.atEnd = true;
  else if (sign === ' ' || sign === '-' || sign === '+') hunk.lines.push({ sign, text: line.slice(1) });
  else return false;
  return true;
}

function extend(file: FilePatch | undefined, line: string): boolean {
  if (file?.kind === 'update') return extendUpdate(file, line);
  if (file?.kind !== 'add' || !(line === '' || line.startsWith('+'))) return false;
  file.lines.push(line.slice(1));
  return true;
}

export function parsePatch(patch: string): FilePatch[] {
  const lines = patch.split(/\r?\n/);
  const begin = lines.findIndex((line) => line.trim() === '*** Begin Patch');
  const end = lines.findLastIndex((line) => line.trim() === '*** End Patch');
  if (begin < 0) throw new Fault('The patch must start with the line "*** Begin Patch".');
  if (end < begin) throw new Fault('The patch does not end with "*** End Patch", so it may have been cut off.');
  const files: FilePatch[] = [];
  for (let at = begin + 1; at < end; at++) {
    const line = lines[at] ?? '';
    let next = at;
    while (lines[next] === '') next++;
    // Empty lines before a heading only set it apart.
    if (line === '' && lines[next]?.startsWith('*** ')) continue;
    const opened = openFile(line);
    if (opened) files.push(opened);
    else if (!extend(files.at(-1), line)) {
      throw new Fault(
        `Line ${at + 1} of the patch is out of place: ${line.slice(0, 200)}\nAfter "*** Add File:" each line starts with +; after "*** Update File:", with @@, a space, - or +.`,
      );
    }
  }
  const idle = files.find(
    (file) => file.kind === 'update' && !file.moveTo && file.hunks.every((hunk) => hunk.lines.length === 0),
  );
  if (idle || files.length === 0) throw new Fault(`The patch changes nothing${idle ? ` in ${idle.path}` : ''}.`);
  return files;
}
