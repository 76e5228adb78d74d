const WORDS = (
  'the request reaches a handler that reads its config before retry and then returns every record from cache while ' +
  'another worker writes queued changes to disk so tests can check each result without waiting for remote state'
).split(' ');

/** The text repeats after this many words, so that any two such stretches cost the same to draw. */
export const PERIOD = 300;

/** The word at `position` of an endless Markdown answer, with the spacing before it. Each block opens with `name`. */
export function wordAt(position: number, name: string): string {
  const at = position % PERIOD;
  const word = WORDS[(at * at + 7 * at + (at >> 3)) % WORDS.length];
  if (at === 0) return `\n\n## ${name}`;
  if (at === 4 || at === 70 || at === 240) return `\n\n${name}`;
  if (at >= 140 && at < 200 && at % 15 === 5) return `${at === 140 ? '\n' : ''}\n- ${name}`;
  if (at === 200) return `\n\n\`\`\`ts\n// ${name}`;
  if (at > 200 && at < 239) return at % 5 === 1 ? `\n${word}(${at});` : ` ${word}`;
  if (at === 239) return ` ${word}\n\`\`\``;
  if (at % 23 === 0) return ` \`${word}\``;
  if (at % 37 === 0) return ` **${word}**`;
  return ` ${word}${at % 12 === 9 ? '.' : ''}`;
}

export function prose(from: number, count: number, name: string): string {
  return Array.from({ length: count }, (_, offset) => wordAt(from + offset, name)).join('');
}
