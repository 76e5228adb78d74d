import { Fault } from '#shared/errors.ts';

// A glob is not turned into a regular expression, whose backtracking takes hours on a dozen stars.
// Each part takes all the positions that a match can have reached, and gives all those that it can reach from them.

/** Positions are ascending and distinct. */
type Part = (path: string, starts: readonly number[]) => readonly number[];
type Matcher = (path: string) => boolean;

/** An escape, a character class, the opening of a group, stars, or any one character. */
const TOKENS = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\/[])*\]|[?*+@!]\(|\*+(?!\()|./gsu;
/** These try their inside many times, so that nesting them would multiply the work. */
const LOOPS = new Set(['*(', '+(', '!(']);
const MAX_GLOB_CHARS = 4096;

const POSIX_CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  blank: ' \t',
  digit: '0-9',
  lower: 'a-z',
  punct: '!-/:-@[-`{-~',
  space: ' \t-\r',
  upper: 'A-Z',
  word: 'a-zA-Z0-9_',
  xdigit: 'a-fA-F0-9',
};

function ascending(positions: Iterable<number>): number[] {
  return [...new Set(positions)].sort((a, b) => a - b);
}

function literal(text: string): Part {
  return (path, starts) => starts.filter((at) => path.startsWith(text, at)).map((at) => at + text.length);
}

function oneCharacter(accepts: (character: string) => boolean): Part {
  return (path, starts) =>
    ascending(
      starts.flatMap((at) => {
        const [character] = path.slice(at, at + 2);
        return character && character !== '/' && accepts(character) ? [at + character.length] : [];
      }),
    );
}

function characterClass(token: string): Part {
  const negated = /^\[[!^]/.test(token);
  const members = token
    .slice(negated ? 2 : 1, -1)
    .replace(/\[:(\w+):\]/g, (all, name: string) => POSIX_CLASSES[name] ?? all);
  const ranges = [...members.matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return oneCharacter(
    (character) => negated !== ranges.some(([, low = '', high = low]) => character >= low && character <= high),
  );
}

/** `*`: anything within one name. */
const star: Part = (path, starts) => {
  const ends: number[] = [];
  for (const start of starts) {
    if (start <= (ends.at(-1) ?? -1)) continue;
    const slash = path.indexOf('/', start);
    for (let at = start; at <= (slash < 0 ? path.length : slash); at++) ends.push(at);
  }
  return ends;
};

/** `**` and a slash: any number of folders. */
const folders: Part = (path, starts) => {
  const ends = starts.slice(0, 1);
  for (let at = path.indexOf('/', starts[0]); at >= 0; at = path.indexOf('/', at + 1)) ends.push(at + 1);
  return starts.length > 1 ? ascending([...starts, ...ends]) : ends;
};

function sequence(parts: Part[]): Part {
  return (path, starts) =>
    parts.reduce((reached, part) => (reached.length > 0 ? part(path, reached) : reached), starts);
}

function either(choices: Part[]): Part {
  const [only, second] = choices;
  return only && !second ? only : (path, starts) => ascending(choices.flatMap((choice) => choice(path, starts)));
}

function repeated(part: Part): Part {
  return (path, starts) => {
    const reached = new Set<number>();
    for (let fresh = starts; fresh.length > 0; ) {
      fresh = part(path, fresh).filter((end) => !reached.has(end));
      for (const end of fresh) reached.add(end);
    }
    return ascending(reached);
  };
}

function except(part: Part): Part {
  return (path, starts) =>
    ascending(
      starts.flatMap((start) => {
        const excluded = new Set(part(path, [start]));
        return star(path, [start]).filter((end) => !excluded.has(end));
      }),
    );
}

/** What stands between an opening and its closing. Brackets with no choice in them, as in `app/(admin)`, are part of a name. */
function group(opening: string, choices: Part[], inner: string): Part {
  const any = either(choices);
  if (opening === '?(') return either([literal(''), any]);
  if (opening === '*(') return either([literal(''), repeated(any)]);
  if (opening === '+(') return repeated(any);
  if (opening === '!(') return except(any);
  if (opening === '@(' || choices.length > 1) return any;
  if (opening === '{' && /^\w\.\.\w$/.test(inner)) return characterClass(`[${inner.replace('..', '-')}]`);
  return sequence([literal(opening), any, literal(opening === '{' ? '}' : ')')]);
}

/** The index of each opening's closing. One that has none is plain text. */
function pairUp(tokens: string[]): Map<number, number> {
  const closings = new Map<number, number>();
  const open: number[] = [];
  tokens.forEach((token, at) => {
    const last = open.at(-1) ?? -1;
    if (LOOPS.has(token) && open.some((outer) => LOOPS.has(tokens[outer] ?? '')))
      throw new Fault('A glob cannot have one of *(…), +(…) and !(…) inside another.');
    if (/^([?*+@!]?\(|\{)$/.test(token)) open.push(at);
    else if (last >= 0 && token === (tokens[last] === '{' ? '}' : ')')) closings.set(open.pop() ?? last, at);
  });
  return closings;
}

function compile(glob: string): Part {
  if (glob.length > MAX_GLOB_CHARS) throw new Fault(`A glob can be at most ${MAX_GLOB_CHARS} characters long.`);
  const tokens = glob.match(TOKENS) ?? [];
  const closings = pairUp(tokens);

  function choicesIn(from: number, to: number, separator: string): Part[] {
    const choices: Part[] = [];
    let parts: Part[] = [];
    let text = '';
    const add = (...more: Part[]): void => {
      parts.push(...(text ? [literal(text)] : []), ...more);
      text = '';
    };
    const isEdge = (at: number): boolean => at < from || at >= to || tokens[at] === separator;
    for (let at = from; at <= to; at++) {
      const token = tokens[at] ?? '';
      const closing = closings.get(at);
      if (isEdge(at)) {
        add();
        choices.push(sequence(parts));
        parts = [];
      } else if (closing !== undefined) {
        add(
          group(token, choicesIn(at + 1, closing, token === '{' ? ',' : '|'), tokens.slice(at + 1, closing).join('')),
        );
        at = closing;
      } else if (token === '/' && tokens[at - 1] !== '*' && tokens[at + 1] === '**' && isEdge(at + 2)) {
        add(either([literal(''), sequence([literal('/'), folders, star])]));
        at++;
      } else if (token === '**' && (isEdge(at - 1) || tokens[at - 1] === '/') && tokens[at + 1] === '/') {
        add(folders);
        at++;
      } else if (
        token === '**' &&
        (isEdge(at - 1) || tokens[at - 1] === '/') &&
        (isEdge(at + 1) || (at === 0 && tokens[1] === '.'))
      )
        add(folders, star);
      else if (/^[*?]/.test(token)) {
        add(token[0] === '*' ? star : oneCharacter(() => true));
        if (token.endsWith('(')) text = '(';
      }
      // A folder such as `[id]` is more often meant as it is written.
      else if (/^\[.+\]$/s.test(token)) add(either([literal(token), characterClass(token)]));
      else text += token.replace(/^\\(?=.)/s, '');
    }
    return choices;
  }

  return either(choicesIn(0, tokens.length, '|'));
}

/** Tests for a path that the glob matches whole, or one under such a path. */
export function coveringMatcher(glob: string): Matcher {
  const matches = compile(glob.normalize().replace(/\/$/, ''));
  return (given) => {
    const path = given.normalize();
    return matches(path, [0]).some((end) => end === path.length || path[end] === '/');
  };
}

/** Tests relative paths as an ignore file would: a glob without a slash matches a name at any depth. */
export function globMatcher(glob: string | null | undefined): Matcher {
  if (!glob || /^\.?\/?$/.test(glob)) return () => true;
  if (glob.startsWith('!')) {
    const excluded = globMatcher(glob.replace(/^!+/, ''));
    const negated = glob.search(/[^!]|$/) % 2 === 1;
    return (path) => negated !== excluded(path);
  }
  const bare = glob.replace(/\/$/, '');
  return coveringMatcher(bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`);
}

/** Tests the names in one folder as a shell does: it has no groups, and a wildcard does not match a leading dot. */
export function shellMatcher(glob: string): Matcher {
  const matches = compile(glob.replace(/[(){}|\\]/g, '\\$&'));
  return (name) => (!name.startsWith('.') || /^[.[]/.test(glob)) && matches(name, [0]).includes(name.length);
}

/** As `fitsWildcard`, but case does not matter. */
export function matchesWildcard(pattern: string, name: string): boolean {
  return fitsWildcard(pattern.toLowerCase(), name.toLowerCase());
}

/** Whether a name fits a pattern in which only `*` is special. */
export function fitsWildcard(pattern: string, name: string): boolean {
  const [head = '', ...pieces] = pattern.split('*');
  const tail = pieces.pop();
  if (tail === undefined) return name === head;
  let at = head.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.startsWith(head) && name.endsWith(tail) && at <= name.length - tail.length;
}
