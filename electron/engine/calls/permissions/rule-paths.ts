import { isAbsolute, resolve, sep } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import type { Rule } from '#shared/rules.ts';
import { coveringMatcher, globMatcher } from '../../base/globs.ts';
import { absolutePath, pathWithin, realPath } from '../../base/paths.ts';

/** Real paths of the folders that a rule's `path` can start from. */
interface Bases {
  root: string;
  project: string;
  home: string;
}

type Matcher = (path: string) => boolean;

const SPECIAL = /[*?[\]{}()!+@|\\]/g;

/** A glob that matches this path and nothing else. */
export function literalGlob(path: string): string {
  return path.replace(SPECIAL, '\\$&');
}

function slashed(path: string): string {
  return path.split(sep).join('/');
}

/** A backslash that escapes nothing is a Windows separator. */
function withSlashes(glob: string): string {
  return glob.replace(/\\(.?)/g, (pair, next: string) => (next.search(SPECIAL) === 0 ? pair : `/${next}`));
}

/** The names before the first wildcard, as a path, and the rest of the glob from its slash on. */
function splitGlob(glob: string): [start: string, rest: string] {
  const names = glob.split('/');
  const wild = names.findIndex((name) => /[*?[{|]|[!+@]\(|^!/.test(name.replace(/\\./g, '')));
  const fixed = wild < 0 ? names.length : wild;
  const start = names.slice(0, fixed).join('/') || (glob.startsWith('/') ? '/' : '.');
  return [start.replace(/\\(.)/g, '$1'), ['', ...names.slice(fixed)].join('/')];
}

function throughLinks(path: string): string {
  try {
    return realPath(path);
  } catch (error) {
    rethrowBug(error);
    return path;
  }
}

/** The folders or files below which a rule that restricts can match. For one that matches anywhere, that is the project. */
export function startsOf({ path = '' }: Rule, { root, project, home }: Bases): string[] {
  const [start] = splitGlob(withSlashes(path));
  const outside = isAbsolute(start) || /^(~|\.\.)(\/|$)/.test(start);
  return outside ? [throughLinks(resolve(absolutePath(start, project, home)))] : [root, project];
}

function compile({ action, path: written = '' }: Rule, { root, project, home }: Bases): Matcher {
  const restricts = action !== 'allow';
  // Most disks outside Linux ignore case, and a rule that restricts must hold for every spelling.
  const fold = (text: string): string => (restricts ? text.toLowerCase() : text);
  const glob = withSlashes(written);
  const [start, rest] = splitGlob(glob);
  const from = (folder: string): Matcher => {
    const matches = coveringMatcher(fold(literalGlob(slashed(folder)).replace(/\/$/, '') + rest || '/'));
    return (path) => matches(fold(slashed(path)));
  };
  const named = resolve(absolutePath(start, project, home));
  const real = restricts ? throughLinks(named) : named;
  // Following links for a rule that allows would let whoever makes a link widen it.
  const linked = real === named ? undefined : from(real);

  const relative = globMatcher(fold(glob));
  // `*.pem` or `**/keys` restricts such files anywhere, but allows nothing outside the project.
  const anywhere = restricts && !/^(?!\*\*).*\/.|^\.\/?$/.test(glob);
  const inProject: Matcher = (path) => {
    const inside = pathWithin(root, path) ?? pathWithin(project, path);
    if (inside !== undefined) return inside !== '' && relative(fold(inside));
    return anywhere && relative(fold(slashed(path)).replace(/^\//, ''));
  };
  const direct = isAbsolute(glob) || /^(~|\.\.)(\/|$)/.test(glob) ? from(named) : inProject;
  return linked ? (path) => direct(path) || linked(path) : direct;
}

/** Links can change, so a matcher lasts only as long as the call that its `Bases` were made for. */
const compiled = new WeakMap<Bases, Map<Rule, Matcher>>();

/** Whether the rule's `path` covers this absolute path. */
export function matchesPath(rule: Rule, bases: Bases, path: string): boolean {
  const known = compiled.get(bases) ?? new Map<Rule, Matcher>();
  const matches = known.get(rule) ?? compile(rule, bases);
  compiled.set(bases, known.set(rule, matches));
  return matches(path);
}
