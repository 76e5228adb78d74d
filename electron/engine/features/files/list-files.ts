import { z } from 'zod';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { defineTool } from '../../calls/tool.ts';
import { FOLDER_ALIASES, fitting, matcherUnder, shownUnder, visibleFiles } from './listing.ts';

const MAX_FILES = 1000;

const listed = z.object({
  pattern: z.string().nullish().describe('A glob, such as "*.test.ts" (at any depth) or "src/**/*.{ts,tsx}".'),
  path: z.string().nullish().describe('The folder to look in. Default: the working folder.'),
});

export const listFilesTool = defineTool({
  name: 'list_files',
  kind: 'search',
  description: `Find files by name. Lists up to ${MAX_FILES} paths under a folder, at any depth, in alphabetical order.
Hidden files are included. What .gitignore ignores is left out, unless path is itself an ignored folder.`,
  input: listed.extend({
    recursive: z.boolean().refine(Boolean, 'cannot be false. Use directory_tree with depth 1.').nullish(),
    limit: z.int().min(1).nullish(),
  }),
  parameters: jsonSchemaOf(listed),
  aliases: { pattern: ['glob', 'glob_pattern', 'file_pattern', 'include'], path: FOLDER_ALIASES },
  label: ({ pattern, path }) => `Listing ${[pattern, path].filter(Boolean).join(' in ') || 'files'}`,
  access: ({ path }) => [{ kind: 'read', path: path || '.' }],
  async run({ pattern, path, limit }, call) {
    const folder = call.locate(path);
    const { files, whole } = await visibleFiles(call, folder);
    const found = files.filter(matcherUnder(folder, pattern));
    const shown = fitting(
      found.map((file) => shownUnder(folder, file)),
      Math.min(limit ?? MAX_FILES, MAX_FILES),
    );
    const where = folder.shown === '.' ? 'the working folder' : folder.shown;
    const lines = shown.length > 0 ? [...shown] : [`No files${pattern ? ` match ${pattern}` : ''} in ${where}.`];
    if (shown.length < found.length) lines.push(`[${found.length - shown.length} more. Narrow the pattern or path.]`);
    if (!whole) lines.push('[The folder is too big to go through whole. Narrow the path.]');
    return lines.join('\n');
  },
});
