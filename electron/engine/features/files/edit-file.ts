import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { type Call, defineTool, type Tool } from '../../calls/tool.ts';
import { applySplices, countLines, type Splice, withPlainEnds } from '../../workspace/splice.ts';
import { missingFile, readTextFile } from '../../workspace/text-file.ts';
import { accessFor, type EditDeps, makeChanges, type Planner } from './file-changes.ts';
import { FILE_ALIASES } from './listing.ts';
import { replaceLoosely } from './loose-match.ts';
import { nearestLines } from './nearest-lines.ts';

const listed = z.object({
  path: z.string().min(1).describe('Relative to the working folder, or absolute.'),
  old_text: z
    .string()
    .min(1, 'Cannot be empty. Use write_file to create a file.')
    .describe('The exact text to replace.'),
  new_text: z.string().describe('What takes its place. Empty deletes it.'),
  replace_all: z.boolean().nullish().describe('Replace every occurrence, as for a rename.'),
});
const input = listed.extend({ expected_replacements: z.int().min(1).nullish() });
type Edit = z.infer<typeof input>;

function startsOf(text: string, wanted: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + step)) starts.push(at);
  return starts;
}

/** A line that is indented too little still matches exactly, from inside the file's indentation. Lines added after it would be too shallow. */
function startsInsideIndent(text: string, start: number, old: string, next: string): boolean {
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  return /^[ \t]+$/.test(before) && /^( {2}|\t).*\n?$/.test(old) && (old + next).includes('\n');
}

function findSplices(text: string, edit: Edit, shown: string): Splice[] {
  const [given, next] = [edit.old_text.replaceAll('\r\n', '\n'), edit.new_text.replaceAll('\r\n', '\n')];
  if (given === next) throw new Fault('old_text and new_text are the same, so there is nothing to change.');
  const expected = edit.expected_replacements;
  const all = edit.replace_all ?? (expected ?? 1) > 1;
  const old = [given, given.normalize('NFC'), given.normalize('NFD')].find((form) => text.includes(form)) ?? given;
  // Occurrences that overlap are still two places that could be meant.
  const starts = startsOf(text, old, all ? old.length : 1);
  const [first, second] = starts;
  const inexact = first === undefined || (second === undefined && startsInsideIndent(text, first, old, next));
  const loose = inexact && replaceLoosely(text, given, next, `old_text for ${shown}`);
  const splices = loose ? [loose] : starts.map((start) => ({ start, end: start + old.length, text: next }));
  if (splices.length === 0)
    throw new Fault(`old_text is not in ${shown}, and nothing was changed. ${nearestLines(text, given)}`);
  if (expected && expected !== splices.length) {
    throw new Fault(
      `expected_replacements is ${expected}, but the number of matches in ${shown} is ${splices.length}. Nothing was changed.`,
    );
  }
  if (starts.length > 1 && !all) {
    const lines = starts.slice(0, 10).map((start) => countLines(text, start) + 1);
    throw new Fault(
      `old_text is in ${shown} ${starts.length} times (lines ${lines.join(', ')}${starts.length > 10 ? ', …' : ''}), and nothing was changed. Include more of the lines around it, or set replace_all.`,
    );
  }
  return splices;
}

function planner(edit: Edit, call: Call): Planner {
  return async () => {
    const place = call.locate(edit.path);
    const before = await readTextFile(place);
    if (!before) throw missingFile(place);
    const splices = findSplices(withPlainEnds(before.text), edit, place.shown);
    return [{ place, before, after: applySplices(before.text, splices) }];
  };
}

export function editFileTool(deps: EditDeps): Tool {
  return defineTool({
    name: 'edit_file',
    kind: 'edit',
    description: `Replace exact text in a file. Copy old_text from the file with its indentation, without read_file's line numbers.
It must occur exactly once unless replace_all is set, so include just enough of the lines around it to make it unique.
Write line ends as \\n: the file keeps its own, and its encoding. Several edits in one reply are made in order, and edits by
other agents to other parts of the file are kept. A miss changes nothing and shows the nearest lines; a success needs no re-reading.`,
    input,
    parameters: jsonSchemaOf(listed),
    aliases: {
      path: FILE_ALIASES,
      old_text: ['old_string', 'old_str', 'old', 'search', 'find'],
      new_text: ['new_string', 'new_str', 'new', 'replace', 'replacement'],
      replace_all: ['allow_multiple'],
      ignored: ['instruction', 'instructions'],
    },
    label: ({ path }) => `Editing ${path}`,
    access: (edit, call) => accessFor(call, [edit.path], planner(edit, call)),
    run: (edit, call) => makeChanges(deps, call, [edit.path], planner(edit, call)),
  });
}
