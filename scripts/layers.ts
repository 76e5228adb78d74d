// The rules for imports between the engine's folders. Type imports count like any other.
import { posix } from 'node:path';

const ENGINE = 'electron/engine/';
/** Lowest first. A layer imports only from those before it. */
const LAYERS = ['base', 'store', 'config', 'workspace', 'providers', 'calls', 'sessions', 'features', 'engine.ts'];
/** Where a layer must not reach although the other lies beneath it. */
const BARRED: Record<string, string[]> = { providers: ['store'] };
const SYSTEM = `${ENGINE}base/system.ts`;
const OPEN_TO_HOSTS = ['base', 'engine.ts'];
/** The formatter writes every import in one of these forms. */
const RELATIVE_IMPORT = /\b(?:from |import |import\(\s*)'(\.\.?\/[^'?]+)/g;

interface Import {
  from: string;
  to: string;
}

function layerOf(file: string): string | undefined {
  return file.startsWith(ENGINE) ? file.slice(ENGINE.length).split('/')[0] : undefined;
}

function layerProblem({ from, to }: Import): string | undefined {
  const [own, other] = [layerOf(from), layerOf(to)];
  if (!other || own === other) return undefined;
  if (!own) return OPEN_TO_HOSTS.includes(other) ? undefined : 'a host sees only engine.ts and base/';
  const stranger = [own, other].find((layer) => !LAYERS.includes(layer));
  if (stranger) return `${stranger} is not a layer`;
  const allowed = LAYERS.indexOf(other) < LAYERS.indexOf(own) && !BARRED[own]?.includes(other);
  return allowed ? undefined : `${own} may not import ${other}`;
}

/** The two sibling folders that an import leads between, if it does. */
function foldersOf({ from, to }: Import): Import | undefined {
  const [own, other] = [posix.dirname(from).split('/'), posix.dirname(to).split('/')];
  const depth = own.findIndex((name, at) => name !== other[at]) + 1;
  if (depth === 0 || depth > other.length) return undefined;
  return { from: own.slice(0, depth).join('/'), to: other.slice(0, depth).join('/') };
}

function circles(imports: Import[]): string[] {
  const uses = new Map<string, Set<string>>();
  for (const { from, to } of imports.flatMap((one) => foldersOf(one) ?? [])) {
    uses.set(from, (uses.get(from) ?? new Set<string>()).add(to));
  }
  const found: string[] = [];
  const finished = new Set<string>();
  const visit = (folder: string, path: string[]): void => {
    if (path.includes(folder)) {
      found.push(`Folders import each other: ${[...path.slice(path.indexOf(folder)), folder].join(' -> ')}`);
    } else if (!finished.has(folder)) {
      for (const next of uses.get(folder) ?? []) visit(next, [...path, folder]);
      finished.add(folder);
    }
  };
  for (const folder of uses.keys()) visit(folder, []);
  return found;
}

/** `sources` holds each file's text by its path from the project's root. */
export function importProblems(sources: Record<string, string>): string[] {
  const imports = Object.entries(sources).flatMap(([from, text]) =>
    [...text.matchAll(RELATIVE_IMPORT)].map(([, path = '']) => ({ from, to: posix.join(posix.dirname(from), path) })),
  );
  const misplaced = imports.flatMap((one) => {
    const problem = layerProblem(one);
    return problem ? [`${one.from} imports ${one.to}: ${problem}`] : [];
  });
  const bySystem = Object.entries(sources)
    .filter(([file, text]) => layerOf(file) && file !== SYSTEM && text.includes('process.platform'))
    .map(([file]) => `${file} reads process.platform: ask ${SYSTEM}`);
  return [...misplaced, ...bySystem, ...circles(imports.filter((one) => !layerProblem(one)))];
}
