import { lstatSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { absolutePath } from '../../base/paths.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { type Call, defineTool, type Tool } from '../../calls/tool.ts';
import { missingFile, readTextFile } from '../../workspace/text-file.ts';
import { accessFor, type EditDeps, type FileChange, makeChanges } from './file-changes.ts';
import { type FilePatch, PATCH_GRAMMAR, parsePatch } from './patch-format.ts';
import { applyHunks } from './patch-hunks.ts';

const FORMAT = `Change, create, move and delete several text files at once. The patch applies whole or not at all.

*** Begin Patch
*** Update File: src/cart.py
*** Move to: src/basket.py
@@ def total(items):
     prices = [item.price for item in items]
-    return sum(prices)
+    return round(sum(prices), 2)
*** Add File: docs/basket.md
+# Basket
*** Delete File: docs/cart.md
*** End Patch

"Move to" is optional. Each hunk starts with @@, which may name an earlier line, such as the enclosing function. Give about three
lines of context, since a hunk applies at the first place that fits, and keep hunks in the file's order. There are no line numbers.`;

const listed = z.object({ patch: z.string().min(1).describe('From "*** Begin Patch" to "*** End Patch".') });
/** A patch that came through the shell may have come with a folder. */
const input = listed.extend({ cwd: z.string().nullish() });

function filesOf({ patch, cwd }: z.infer<typeof input>): FilePatch[] {
  const under = (path: string): string => (!cwd || isAbsolute(path) || path.startsWith('~/') ? path : `${cwd}/${path}`);
  return parsePatch(patch).map((file) => ({
    ...file,
    path: under(file.path),
    ...(file.kind === 'update' && file.moveTo && { moveTo: under(file.moveTo) }),
  }));
}

/** What a valid call's arguments would change. */
export function patchedFiles(args: unknown): FilePatch[] {
  return filesOf(input.parse(args));
}

function pathsOf(files: FilePatch[]): string[] {
  return [
    ...new Set(files.flatMap((file) => (file.kind === 'update' && file.moveTo ? [file.path, file.moveTo] : file.path))),
  ];
}

/** Files are known by their real paths, so removing a link would remove what it points at. */
function refuseLink({ host }: EditDeps, { run }: Call, path: string): void {
  if (lstatSync(absolutePath(path, run.session.cwd, host.folders.user), { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Fault(`${path} is a link. Move or delete it with the shell.`);
  }
}

/** Later parts of a patch see what its earlier parts did. */
async function plan(deps: EditDeps, files: FilePatch[], call: Call): Promise<FileChange[]> {
  const changes = new Map<string, FileChange>();
  const open = async (path: string): Promise<FileChange> => {
    const place = call.locate(path);
    const known = changes.get(place.real);
    if (known) return known;
    const before = await readTextFile(place);
    const change = { place, before, after: before?.text };
    changes.set(place.real, change);
    return change;
  };
  const create = (change: FileChange, text: string): void => {
    if (change.after !== undefined)
      throw new Fault(`${change.place.shown} already exists. Update it, or delete it first.`);
    change.after = text;
  };
  for (const file of files) {
    const change = await open(file.path);
    if (file.kind === 'add') {
      create(change, file.lines.map((line) => `${line}\n`).join(''));
      continue;
    }
    if (change.after === undefined) throw missingFile(change.place);
    if (file.kind === 'delete' || file.moveTo) refuseLink(deps, call, file.path);
    const text = file.kind === 'update' ? applyHunks(change.after, file.hunks, file.path) : undefined;
    change.after = undefined;
    if (file.kind === 'update' && text !== undefined) {
      const target = await open(file.moveTo ?? file.path);
      create(target, text);
      target.origin = change.before ?? change.origin;
    }
  }
  // Deletions come last, so that a crash in the middle of a move cannot lose the file.
  return [...changes.values()]
    .filter(({ before, after }) => before || after !== undefined)
    .sort((a, b) => Number(a.after === undefined) - Number(b.after === undefined));
}

export function applyPatchTool(deps: EditDeps): Tool {
  return defineTool({
    name: 'apply_patch',
    kind: 'edit',
    description: FORMAT,
    input,
    parameters: jsonSchemaOf(listed),
    aliases: { patch: ['input', 'patch_text', 'diff'], cwd: ['workdir'] },
    freeform: {
      field: 'patch',
      description: `${FORMAT}\nSend the patch as raw text, not as JSON.`,
      grammar: PATCH_GRAMMAR,
    },
    label: ({ patch }) => {
      const paths = [...patch.matchAll(/^\*\*\* \w+ File: (.+)/gm)].map(([, path]) => path);
      return `Editing ${paths.length === 1 ? paths[0] : `${paths.length} files`}`;
    },
    access: (args, call) => {
      const files = filesOf(args);
      return accessFor(call, pathsOf(files), () => plan(deps, files, call));
    },
    run: (args, call) => {
      const files = filesOf(args);
      return makeChanges(deps, call, pathsOf(files), () => plan(deps, files, call));
    },
  });
}
