import { Fault } from '#shared/errors.ts';
import { isObject } from '#shared/json.ts';

/** A Markdown file. Its keys are in lower case without dashes, and its scalars are all text. */
export interface Document {
  /** Missing if the file has no front matter. */
  fields?: Record<string, unknown>;
  body: string;
}

/** Keys that limit an agent. A second one is never guessed at, since the wrong guess would widen it. */
const LIMITING = ['tools', 'tool', 'allowedtools', 'disallowedtools', 'permission', 'permissions'];

const KNOWN = new Set([
  ...LIMITING,
  ...'name description model mode color temperature hidden disable disabled license metadata version'.split(' '),
  ...'argumenthint disablemodelinvocation userinvocable permissionmode skills hooks agent arguments paths'.split(' '),
]);

/** Parsing takes time by the square of the size, and stops the whole app meanwhile. */
const MAX_HEAD_CHARS = 32 * 1024;
const KEY_LINE = /^(\s*)["']?([A-Za-z][\w -]{0,60}?)["']?\s*:(.*)$/;

/** Strict YAML first; many real files are not, and are then read key by key. */
export async function parseDocument(source: string): Promise<Document> {
  const text = source.replace(/\r\n?/g, '\n').trimStart();
  const opening = /^---[ \t]*\n/.exec(text);
  if (!opening) return { body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = /^---[ \t]*$/m.exec(rest);
  if (!closing) throw new Fault('Its front matter is never closed with a line of ---.');
  if (closing.index > MAX_HEAD_CHARS) {
    throw new Fault(`Its front matter is longer than the limit of ${MAX_HEAD_CHARS.toLocaleString('en')} characters.`);
  }

  const yaml = await import('yaml');
  const strict = (part: string): [string, unknown][] | undefined => {
    try {
      const value: unknown = yaml.parse(part, { schema: 'failsafe', logLevel: 'error' });
      return isObject(value) ? Object.entries(value) : undefined;
    } catch (error) {
      // A value that starts with a star, as a glob does, is an alias to YAML, and that error has no class of its own.
      if (error instanceof yaml.YAMLError || (error instanceof ReferenceError && /alias/.test(error.message))) return;
      throw error;
    }
  };
  const head = rest.slice(0, closing.index);
  const entries =
    strict(head) ??
    blocksOf(head).map(({ key, lines }): [string, unknown] => {
      const value = lines.join('\n').replace(/^( +)(\*[^:\n]*):/gm, '$1"$2":');
      const parsed = strict(`key: ${value}`);
      return [key, parsed?.length === 1 ? parsed[0]?.[1] : value.trim().replace(/^(["'])(.*)\1$/s, '$2')];
    });
  return { fields: fieldsOf(entries), body: rest.slice(closing.index + closing[0].length).trim() };
}

function blocksOf(head: string): { key: string; lines: string[] }[] {
  const blocks: { key: string; lines: string[] }[] = [];
  for (const line of head.replace(/[\t\u00a0]/g, ' ').split('\n')) {
    const [, indent = '', name = '', value = ''] = KEY_LINE.exec(line) ?? [];
    const [key, open] = [normalKey(name), blocks.at(-1)];
    const inProse = open?.key === 'description';
    const starts = indent && open ? LIMITING.includes(key) : inProse ? KNOWN.has(key) : key !== '';
    if (starts) blocks.push({ key, lines: [value] });
    else open?.lines.push(line);
  }
  return blocks;
}

function fieldsOf(entries: [string, unknown][]): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [name, value] of entries) {
    const key = normalKey(name);
    if (!fields.has(key)) fields.set(key, value);
    else if (LIMITING.includes(key)) throw new Fault(`Its front matter sets "${name}" twice. Keep one.`);
  }
  return Object.fromEntries(fields);
}

export function normalKey(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '');
}

/** A field as one line. YAML reads a hint such as `[file]` as a list. */
export function lineOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(lineOf).join(', ')}]`;
  return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : '';
}

export function flagOf(value: unknown): boolean | undefined {
  if (/^(true|yes|on)$/i.test(lineOf(value))) return true;
  return /^(false|no|off)$/i.test(lineOf(value)) ? false : undefined;
}

/** The first line that has words, without heading marks. */
export function firstLine(text: string): string {
  const line = /^[#>*\s-]*(.*\S)/.exec(text)?.[1] ?? '';
  return line.length > 120 ? `${line.slice(0, 119)}…` : line;
}
