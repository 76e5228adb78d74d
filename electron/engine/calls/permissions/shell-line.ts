import type { Node, Parser } from 'web-tree-sitter';

export interface Word {
  /** Without its quotes and escapes. */
  text: string;
  /** It has an unquoted `*`, `?` or `[`. */
  glob: boolean;
}

export interface ShellLine {
  /** Every simple command, however deeply nested. */
  commands: Word[][];
  redirects: { use: 'read' | 'write'; path: string }[];
  /** Why the commands' words do not tell all that the line does. */
  doubts: string[];
}

const UNPARSED = 'It could not be parsed with certainty.';
const SUBSTITUTES = 'It uses the output of another command.';
const JOINING = ['program', 'list', 'pipeline', 'redirected_statement', 'subshell', 'negated_command'];
const DOUBTS: Record<string, string> = {
  command_substitution: SUBSTITUTES,
  process_substitution: SUBSTITUTES,
  variable_assignment: 'It sets variables.',
  declaration_command: 'It sets variables.',
  heredoc_redirect: 'It redirects input.',
  herestring_redirect: 'It redirects input.',
  ERROR: UNPARSED,
};

/** Single quotes, double quotes without expansions, an escape, or characters that stand for themselves. */
const PIECE = /'([^']*)'|"((?:[^"\\$`]|\\.|\$(?=["|)/ ]))*)"|\\([^\n])|([^\s'"\\$`;&|<>()])/gsy;
const HARMLESS_REDIRECT = /^(\d?>&(\d|-)|(\d|&)?>>? ?\/dev\/null|< ?\/dev\/null)$/;

/** Undefined if only the running shell knows its value. */
function literal(source: string): Word | undefined {
  const pieces = [...source.matchAll(PIECE)];
  const bare = pieces.map((piece) => piece[4] ?? '_').join('');
  const whole = pieces.reduce((length, [piece]) => length + piece.length, 0) === source.length;
  if (!whole || /\{.*(,|\.\.).*\}|^~[^/]/.test(bare)) return undefined;
  const unescaped = (text?: string): string | undefined => text?.replace(/\\(?:([$`"\\])|\n)/g, '$1');
  const text = pieces.map(([, single, double, escaped, plain]) => single ?? unescaped(double) ?? escaped ?? plain);
  return { text: text.join(''), glob: /[*?[]/.test(bare) };
}

/** The grammar skips some characters as blank that bash does not, such as an escaped space or a carriage return. */
function gapsAreBlank(node: Node, source: string): boolean {
  const blank = node.type === 'command' ? /^([ \t]+(\\\n)?)+$/ : /^([ \t\n]|(?<=[ \t])\\\n)*$/;
  const [start, end] = node.type === 'program' ? [0, source.length] : [node.startIndex, node.endIndex];
  const edges = [start, ...node.children.flatMap((child) => [child.startIndex, child.endIndex]), end];
  return edges.every((edge, at) => {
    const gap = at % 2 ? '' : source.slice(edge, edges[at + 1]).replace(/[ \t]+/g, ' ');
    const between = at % 2 === 0 && at > 0 && at < edges.length - 2;
    return (gap === '' && !(between && node.type === 'command')) || blank.test(gap);
  });
}

function visitCommand(node: Node, line: ShellLine): void {
  const words: Word[] = [];
  for (const part of [node.childForFieldName('name'), ...node.childrenForFieldName('argument')]) {
    if (!part) continue;
    const word = literal(part.text);
    if (!word) line.doubts.push(/\$\(|`|[<>]\(/.test(part.text) ? SUBSTITUTES : 'It uses variables or expansions.');
    words.push(word ?? { text: part.text.replace(/["']/g, ''), glob: false });
  }
  if (words.length > 0) line.commands.push(words);
}

function visitRedirect(node: Node, line: ShellLine): void {
  if (HARMLESS_REDIRECT.test(node.text)) return;
  const use = /^\d*<[^>]/.test(node.text) ? 'read' : 'write';
  const [target = '', ...strays] = node.childrenForFieldName('destination').map(({ text }) => text);
  // The grammar gives the words after a redirect to the redirect, where bash gives them to the command.
  line.commands.at(-1)?.push(...strays.map((text) => literal(text) ?? { text, glob: false }));
  line.doubts.push(use === 'read' ? 'It redirects input.' : 'It redirects output to a file.');
  line.redirects.push({ use, path: literal(target)?.text ?? target });
}

/** `inWord` nodes have been judged as part of their word, and matter only for the commands inside them. */
function visit(node: Node, source: string, line: ShellLine, inWord: boolean): void {
  const { type } = node;
  if (type === 'command') visitCommand(node, line);
  else if (type === 'file_redirect') visitRedirect(node, line);
  else if (DOUBTS[type]) line.doubts.push(DOUBTS[type]);
  else if (type === 'comment') {
    if (/\S/.test(source[node.startIndex - 1] ?? ' ')) line.doubts.push(UNPARSED);
  } else if (!inWord && !JOINING.includes(type)) line.doubts.push('It is a script rather than a plain command.');
  if ((type === 'command' || JOINING.includes(type)) && !gapsAreBlank(node, source)) line.doubts.push(UNPARSED);
  for (const child of node.namedChildren)
    visit(child, source, line, inWord || type === 'command' || type === 'file_redirect');
}

/** For a line that the parser may have misread: anything that could be a command, for deny rules to be held against. */
function guessCommands(source: string): Word[][] {
  return source
    .replaceAll('\\\n', '')
    .split(/[;&|()`\n{}]+/)
    .map((part) => (part.replace(/["'\\]/g, '').match(/\S+/g) ?? []).map((text) => ({ text, glob: false })))
    .filter((words) => words.length > 0);
}

export function parseShellLine(parser: Parser, source: string): ShellLine {
  const line: ShellLine = { commands: [], redirects: [], doubts: [] };
  const tree = parser.parse(source);
  try {
    if (!tree || tree.rootNode.hasError) line.doubts.push(UNPARSED);
    if (tree) visit(tree.rootNode, source, line, false);
  } finally {
    tree?.delete();
  }
  if (line.doubts.includes(UNPARSED)) line.commands.push(...guessCommands(source));
  return line;
}
