// Finds and reads the instructions that one folder holds, with all that they import.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { LibraryEntry } from '#shared/api/library.ts';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { globMatcher } from '../../base/globs.ts';
import { absolutePath, isDirectory, pathWithin, realPath } from '../../base/paths.ts';
import { isControlling, isSecret } from '../../calls/permissions/sensitive-paths.ts';
import { firstLine, parseDocument } from './front-matter.ts';
import { filesUnder, readMarkdown } from './sources.ts';

const MAX_IMPORT_DEPTH = 4;
const MAX_IMPORTED_CHARS = 512 * 1024;
const CODE = /^ *(```|~~~)[\s\S]*?(?:^ *\1|(?![\s\S]))|`[^`\n]*`|<!--[\s\S]*?(?:-->|(?![\s\S]))/gm;
const IMPORT = /(?<![^\s(*_])@((?:\\ |[^\s*])+)/g;
/** Anything else that does not exist is a person, a package or a decorator. */
const MEANS_A_FILE = /^(~|\.\.?)\/|\.(md|mdc|txt)$/i;

export interface Instructions {
  path: string;
  text: string;
  /** With globs, it applies only to the files that they match. */
  globs?: string[];
}

/** Reads files for one prompt, and none of them twice. */
export class InstructionReader {
  readonly values: Instructions[] = [];
  readonly entries: LibraryEntry[] = [];
  readonly #seen = new Set<string>();
  readonly #home: string;
  readonly #isRestricted: (real: string) => boolean;
  #imported = 0;

  /** `isRestricted` says whether a permission rule keeps agents from reading a file. */
  constructor(home: string, isRestricted: (real: string) => boolean) {
    this.#home = home;
    this.#isRestricted = isRestricted;
  }

  /** The person's own file from the first of these folders that has one, and their rules for Claude Code. */
  async readOwn(folders: string[]): Promise<void> {
    const [first, ...others] = folders.flatMap((folder) => mainFilesIn(folder));
    if (first) await this.#read(first, { scope: 'user' });
    for (const path of others) this.#passOver(path, 'user', first);
    for (const path of rulesIn(this.#home)) await this.#read(path, { scope: 'user' }, true);
  }

  /** Imports may come from `within`, and until the project is trusted, so may links. */
  async readFolder(folder: string, within: string, trusted: boolean): Promise<void> {
    const origin: Origin = { scope: 'project', within, trusted };
    const [main, other] = mainFilesIn(folder);
    if (main) await this.#read(main, origin);
    // One that imports AGENTS.md is written to add to it.
    if (other && importsAgentsFile(other)) await this.#read(other, origin);
    else if (other) this.#passOver(other, 'project', main);
    if (realPath(folder) === realPath(this.#home)) return;
    const claude = join(folder, '.claude', 'CLAUDE.md');
    const local = join(folder, 'CLAUDE.local.md');
    if (existsSync(claude)) await this.#read(claude, origin);
    for (const path of rulesIn(folder)) await this.#read(path, origin, true);
    if (existsSync(local)) await this.#read(local, origin);
  }

  #passOver(path: string, scope: Origin['scope'], winner = ''): void {
    if (this.#seen.has(realPath(path))) return;
    const advice = dirname(path) === dirname(winner) ? ' To have both, add the line @AGENTS.md to it.' : '';
    const problems = [`It is not read, since ${advice ? basename(winner) : winner} is.${advice}`];
    this.entries.push({ name: basename(path), path, scope, state: 'replaced', description: '', facts: [], problems });
  }

  async #read(path: string, origin: Origin, isRule = false): Promise<void> {
    const entry = this.#list(path, origin);
    try {
      const real = realPath(path);
      if (this.#seen.has(real)) return void this.entries.pop();
      const source = readMarkdown(path, origin.trusted ? undefined : origin.within).replace(/\r\n?/g, '\n');
      const { fields, body } = isRule ? await parseDocument(source) : { fields: {}, body: source.trim() };
      const globs = globsIn(fields?.paths ?? fields?.globs);
      if (globs) entry.facts.push(`For ${globs.join(', ')}`);
      else this.#seen.add(real);
      this.#add(entry, { path, text: body, globs }, origin, 0);
    } catch (error) {
      skip(entry, error);
    }
  }

  #list(path: string, { scope }: Origin): LibraryEntry {
    const entry: LibraryEntry = {
      name: basename(path),
      path,
      scope,
      state: 'active',
      description: '',
      facts: [],
      problems: [],
    };
    this.entries.push(entry);
    return entry;
  }

  #add(entry: LibraryEntry, value: Instructions, origin: Origin, depth: number): void {
    entry.description = firstLine(value.text);
    if (value.text) this.values.push(value);
    if (!/\.(md|mdc|txt)$/i.test(value.path)) return;
    for (const written of importsIn(value.text)) {
      const path = resolve(absolutePath(written, dirname(value.path), this.#home));
      if (existsSync(path) && !isDirectory(path)) this.#import(path, value, origin, depth + 1);
      else if (MEANS_A_FILE.test(written)) entry.problems.push(`It imports @${written}, which is not a file.`);
    }
  }

  #import(path: string, { path: from, globs }: Instructions, origin: Origin, depth: number): void {
    const real = realPath(path);
    const key = globs ? `${globs} ${real}` : real;
    if (this.#seen.has(real) || this.#seen.has(key)) return;
    this.#seen.add(key);
    const entry = this.#list(path, origin);
    entry.facts.push(`Imported by ${basename(from)}`);
    try {
      const refusal =
        depth > MAX_IMPORT_DEPTH ? `Imports nest at most ${MAX_IMPORT_DEPTH} deep.` : this.#refusal(real, origin);
      if (refusal) throw new Fault(refusal);
      const text = readMarkdown(path).replace(/\r\n?/g, '\n').trim();
      this.#imported += text.length;
      if (this.#imported > MAX_IMPORTED_CHARS)
        throw new Fault(`Imports are limited to ${MAX_IMPORTED_CHARS / 1024} KB in all.`);
      this.#add(entry, { path, text, globs }, origin, depth);
    } catch (error) {
      skip(entry, error);
    }
  }

  /** An agent can edit instructions unasked, and must not get to read by an import what a tool would ask for. */
  #refusal(real: string, { within, trusted }: Origin): string | undefined {
    const isMarkdown = /\.md$/i.test(real);
    const inside = within === undefined ? undefined : pathWithin(realPath(within), real);
    if (isSecret(real) || (!isMarkdown && isControlling(inside ?? real)))
      return 'It may hold secrets, so it is not imported.';
    if (this.#isRestricted(real)) return 'A permission rule restricts reading it, so it is not imported.';
    if (within === undefined || inside !== undefined) return undefined;
    if (!isMarkdown) return 'From outside the project, only Markdown files are imported.';
    return trusted ? undefined : 'It lies outside the project, and is imported only once you trust the project.';
  }
}

interface Origin {
  scope: LibraryEntry['scope'];
  /** The person's own files are bound to no folder. */
  within?: string;
  trusted?: boolean;
}

function skip(entry: LibraryEntry, error: unknown): void {
  rethrowBug(error);
  entry.state = 'skipped';
  entry.problems.push(messageOf(error));
}

function mainFilesIn(folder: string): string[] {
  return ['AGENTS.md', 'CLAUDE.md'].map((name) => join(folder, name)).filter(existsSync);
}

function rulesIn(folder: string): string[] {
  const rules = join(folder, '.claude', 'rules');
  return filesUnder(rules, /\.md$/i).map((names) => join(rules, ...names));
}

function importsIn(text: string): string[] {
  const found = [...text.replace(CODE, ' ').matchAll(IMPORT)].map(([, path = '']) =>
    path
      .slice(0, 500)
      .replace(/#.*|[.,;:!?)_"']+$/g, '')
      .replaceAll('\\ ', ' '),
  );
  return [...new Set(found)].filter(Boolean);
}

function importsAgentsFile(path: string): boolean {
  try {
    return importsIn(readMarkdown(path)).some((written) => /^(\.\/)?AGENTS\.md$/.test(written));
  } catch (error) {
    return rethrowBug(error) ?? false;
  }
}

/** A list, or one line with commas outside its braces. Throws for a glob that cannot be used. */
function globsIn(field: unknown): string[] | undefined {
  const pieces = [field].flat().flatMap((item) => (typeof item === 'string' ? item.split(/,(?![^{]*\})|\n/) : []));
  const globs = pieces
    .map((piece) => piece.replace(/^\s*(- |\[(?=["'*]))?\s*["']?|["']\]?\s*$/g, '').trim())
    .filter(Boolean);
  for (const glob of globs) globMatcher(glob);
  return globs.length > 0 ? globs : undefined;
}
