/** A program to start, such as an MCP server or an external agent, as it is typed into a form. */
export interface ProgramDraft {
  command: string;
  args: string;
  env: string;
}

interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
}

const VARIABLE = /^([^=\s]+)=(.*)$/;
const LEADING_VARIABLE = /(\w+)=("[^"]*"|'[^']*'|\S*)\s+/gy;
const HEADER = /^([\w-]+):\s*(.*)$/;

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

function unquoted(word: string): string {
  return word.replace(/^(["'])(.*)\1$/, '$2');
}

export function writePairs(pairs: Record<string, string>, mark: string): string {
  return Object.entries(pairs)
    .map((pair) => pair.join(mark))
    .join('\n');
}

/** `shape` takes a line apart into its name and value. */
function readPairs(text: string, shape: RegExp, example: string): { pairs: Record<string, string>; mistake?: string } {
  const matches = linesOf(text).map((line) => shape.exec(line));
  const bad = matches.indexOf(null);
  return {
    pairs: Object.fromEntries(matches.flatMap((match) => (match ? [match.slice(1)] : []))),
    mistake: bad < 0 ? undefined : `Line ${bad + 1} should read like ${example}.`,
  };
}

export function readHeaders(text: string): ReturnType<typeof readPairs> {
  return readPairs(text, HEADER, 'Name: value');
}

export function draftProgram({ command, args, env }: Program): ProgramDraft {
  return {
    command: wordsOf(command).length > 1 ? `"${command}"` : command,
    args: args.join('\n'),
    env: writePairs(env, '='),
  };
}

/** A whole command line is what people paste. A path can hold spaces, and those are taken for part of it where they look so. */
function wordsOf(line: string): string[] {
  const onWindows = /^(?:[a-z]:|\\)\\.*?\.(?:exe|cmd|bat)(?=\s|$)/i;
  const inBin = /^[~.]*\/(?:\S*(?: [A-Z]\S*)*\/)?s?bin\/[^\s/]+/;
  const elsewhere = /^(?:[~.]*\/|[a-z]:\\)\S*(?: (?:[A-Z(]\S*|\w+[/\\]\S*))*/;
  const [program] = [onWindows, inBin, elsewhere].flatMap((shape) => shape.exec(line)?.[0] ?? []);
  const rest = line.slice(program?.length).match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  return [...(program ? [program] : []), ...rest.map(unquoted)];
}

export function readProgram(draft: ProgramDraft): { program: Program; mistakes: Partial<ProgramDraft> } {
  const line = draft.command.trim();
  const leading = [...line.matchAll(LEADING_VARIABLE)];
  const typed = line.slice(leading.reduce((length, [whole]) => length + whole.length, 0));
  const given = Object.fromEntries(leading.map(([, name, value = '']) => [name, unquoted(value)]));
  const [command = '', ...first] = wordsOf(typed);
  const { pairs: env, mistake } = readPairs(draft.env, VARIABLE, 'NAME=value');
  return {
    program: { command, args: [...first, ...linesOf(draft.args)], env: { ...given, ...env } },
    mistakes: { ...(typed ? {} : { command: 'Name the program to run.' }), ...(mistake ? { env: mistake } : {}) },
  };
}
