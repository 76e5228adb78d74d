export interface Citation {
  path: string;
  line: number;
}

const IN_PROSE = /(?<![\p{L}\p{N}_.@~/\\:-])(?:[A-Z]:\\)?[\p{L}\p{N}_.@~/\\-]+:\d+(?:[-–:]\d+)?(?![\p{L}\p{N}])/gu;
const WHOLE = /^((?:[A-Z]:\\)?[^\s:#"'=,]+)(?::|#L)(\d{1,9})(?:[-–:]L?\d+)?$/;
const HOST = /^[\w.@-]+\.(?:com|org|net|io|dev|app|ai|co|local|internal|test|example)(?:\/|$)/;
const FILE = /\.[A-Za-z]\w*$|(?:^|\/)[A-Z][a-z]+file$|^\.{0,2}\/\w/;

/** Reads `path:line`, `path:line:column`, `path:from-to` or `path#Lline`. Times, ratios and `host:port` are not. */
export function parseCitation(text: string): Citation | undefined {
  const [, path, line] = WHOLE.exec(text) ?? [];
  return path && FILE.test(path) && !HOST.test(path) ? { path, line: Number(line) } : undefined;
}

/** Cuts prose into its citations and the text between them. */
export function splitCitations(text: string): { text: string; cites: boolean }[] {
  const parts: { text: string; cites: boolean }[] = [];
  let from = 0;
  for (const { 0: found, index } of text.matchAll(IN_PROSE)) {
    if (!parseCitation(found)) continue;
    parts.push({ text: text.slice(from, index), cites: false }, { text: found, cites: true });
    from = index + found.length;
  }
  return [...parts, { text: text.slice(from), cites: false }].filter((part) => part.text !== '');
}
