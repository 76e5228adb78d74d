import { z } from 'zod';
import { defineTool } from '../../calls/tool.ts';
import { FOLDER_ALIASES, fitting, visibleFiles } from './listing.ts';

const MAX_LINES = 1000;
const MAX_FILES_A_FOLDER = 50;

interface Folder {
  folders: Map<string, Folder>;
  files: string[];
  /** At any depth. */
  count: number;
}

function gather(paths: string[]): Folder {
  const empty = (): Folder => ({ folders: new Map(), files: [], count: 0 });
  const root = empty();
  for (const path of paths) {
    const names = path.split('/');
    let folder = root;
    for (const name of names.slice(0, -1)) {
      const inner = folder.folders.get(name) ?? empty();
      folder.folders.set(name, inner);
      inner.count++;
      folder = inner;
    }
    folder.files.push(names.at(-1) ?? path);
  }
  return root;
}

function draw({ folders, files }: Folder, depth: number, indent: string): string[] {
  const hidden = files.length - MAX_FILES_A_FOLDER;
  return [
    ...[...folders].flatMap(([name, inner]) =>
      depth > 1
        ? [`${indent}${name}/`, ...draw(inner, depth - 1, `${indent}  `)]
        : [`${indent}${name}/ (${inner.count} ${inner.count === 1 ? 'file' : 'files'})`],
    ),
    ...files.slice(0, MAX_FILES_A_FOLDER).map((name) => indent + name),
    ...(hidden > 0 ? [`${indent}… ${hidden} more files`] : []),
  ];
}

export const directoryTreeTool = defineTool({
  name: 'directory_tree',
  kind: 'search',
  description: `Show how a folder is laid out, as an indented tree: a good first look at a project.
Folders below the depth show only how many files they hold. Ignored files and empty folders are left out.`,
  input: z.object({
    path: z.string().nullish().describe('Default: the working folder.'),
    depth: z.int().min(1).nullish().describe('How many levels to show. Default: 3.'),
  }),
  aliases: { path: FOLDER_ALIASES, depth: ['max_depth'] },
  label: ({ path }) => `Mapping ${path && path !== '.' ? path : 'the project'}`,
  access: ({ path }) => [{ kind: 'read', path: path || '.' }],
  async run({ path, depth }, call) {
    const folder = call.locate(path);
    const { files, whole } = await visibleFiles(call, folder);
    if (files.length === 0) return `${folder.shown} holds no files.`;
    const root = gather(files);
    const lines = draw(root, depth ?? 3, '  ');
    const shown = fitting(lines, MAX_LINES);
    const cut = shown.length < lines.length || !whole ? ['[Cut short. Use a smaller depth or a subfolder.]'] : [];
    return [`${folder.shown}/`, ...shown, ...cut].join('\n');
  },
});
