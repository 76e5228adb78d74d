import { z } from 'zod';
import { defineTool } from '../../calls/tool.ts';
import { fitting, matcherUnder, shownUnder, visibleFiles } from './listing.ts';

const MAX_FILES = 1000;

export const listFilesTool = defineTool({
  name: 'list_files',
  kind: 'search',
  description: `Find files by name. Lists up to ${MAX_FILES} paths under a folder, at any depth, in alphabetical order.
Hidden files are included. What .gitignore ignores is left out, unless path is itself an ignored folder.`,
  input: z.object({
    pattern: z.string().nullish().describe('A glob, such as "*.test.ts" (at any depth) or "src/**/*.{ts,tsx}".'),
    path: z.string().nullish().describe('The folder to look in. Default: the working folder.'),
  }),
  label: ({ pattern, path }) => `Listing ${[pattern, path].filter(Boolean).join(' in ') || 'files'}`,
  access: ({ path }) => [{ kind: 'read', path: path || '.' }],
  async run({ pattern, path }, call) {
    const folder = call.locate(path);
    const { files, whole } = await visibleFiles(call, folder);
    const found = files.filter(matcherUnder(folder, pattern));
    const shown = fitting(
      found.map((file) => shownUnder(folder, file)),
      MAX_FILES,
    );
    const where = folder.shown === '.' ? 'the working folder' : folder.shown;
    const lines = shown.length > 0 ? [...shown] : [`No files${pattern ? ` match ${pattern}` : ''} in ${where}.`];
    if (shown.length < found.length) lines.push(`[${found.length - shown.length} more. Narrow the pattern or path.]`);
    if (!whole) lines.push('[The folder is too big to go through whole. Narrow the path.]');
    return lines.join('\n');
  },
});
