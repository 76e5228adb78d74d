/** The text as one word of a bash command line. */
export function quoteWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

const WORD_PART = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|([^\s'"\\;&|<>()$`*?]+)/gsy;

/** Reads the word that a command line begins with, and takes its quotes off. Nothing in it is expanded. */
export function readWord(line: string): { word: string; rest: string } {
  let [word, length] = ['', 0];
  for (const [whole, single, double, escaped, bare] of line.matchAll(WORD_PART)) {
    word += single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? bare;
    length += whole.length;
  }
  return { word, rest: line.slice(length).trimStart() };
}
