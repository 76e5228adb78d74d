import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { type Call, defineTool, type Tool } from '../../calls/tool.ts';
import { applySplices, withPlainEnds } from '../../workspace/splice.ts';
import { readTextFile } from '../../workspace/text-file.ts';
import { accessFor, type EditDeps, makeChanges, type Planner } from './file-changes.ts';
import { FILE_ALIASES } from './listing.ts';

const input = z.object({
  path: z.string().min(1).describe('Relative to the working folder, or absolute.'),
  content: z.string().describe('The whole text of the file.'),
});

function planner({ seen, secrets }: EditDeps, { path, content }: z.infer<typeof input>, call: Call): Planner {
  return async () => {
    if (path.endsWith('/')) throw new Fault(`${path} names a folder. Write a file in it, and the folder is made too.`);
    const place = call.locate(path);
    const before = await readTextFile(place);
    if (!before) return [{ place, before, after: content }];
    const text = content.replace(/^\ufeff/, '');
    // Content that spells out its line ends means them.
    const after = text.includes('\r\n')
      ? text
      : applySplices(before.text, [{ start: 0, end: withPlainEnds(before.text).length, text }]);
    if (after !== before.text && seen.hasUnseenChange(call.run.session.id, place.real, before)) {
      throw new Fault(
        `${place.shown} has changed in a way that you have not seen, and writing it whole would undo that. Read it first, or use edit_file.`,
      );
    }
    if (text.includes('[key removed]') && secrets.redact(before.text) !== before.text) {
      throw new Fault(`${place.shown} holds a key that was hidden from you, and this would erase it. Use edit_file.`);
    }
    return [{ place, before, after }];
  };
}

export function writeFileTool(deps: EditDeps): Tool {
  return defineTool({
    name: 'write_file',
    kind: 'edit',
    description: `Create a text file, with any folders it needs, or replace all of one. To change part of a file, use edit_file.
Read an existing file before you replace it: the write is refused if the file has a change that you have not seen.
An existing file keeps its encoding, line ends and mode.`,
    input,
    aliases: { path: FILE_ALIASES, content: ['contents', 'file_text', 'text'], ignored: ['line_count'] },
    label: ({ path }) => `Writing ${path}`,
    access: (args, call) => accessFor(call, [args.path], planner(deps, args, call)),
    run: (args, call) => makeChanges(deps, call, [args.path], planner(deps, args, call)),
  });
}
