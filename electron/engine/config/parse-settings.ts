import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import type { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import type { Hook } from '#shared/hooks.ts';
import { type JsonObject, type JsonPath, pathText, valueAt } from '#shared/json.ts';
import { type Settings, settingsSchema } from '#shared/settings.ts';
import { readHooks } from './hook-settings.ts';
import { syntaxProblem } from './syntax-problem.ts';
import { suggestFor, unknownKeys } from './unknown-keys.ts';

/** One settings file that is valid. */
export interface Layer {
  /** As written, without defaults. */
  values: JsonObject;
  settings: Settings;
  hooks: Hook[];
  notices: string[];
}

const MAX_LISTED = 10;

/** Throws a `Fault` that names the line unless the text is one JSONC object or holds nothing. */
export function parseSyntax(file: string, text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseDocument(file, text, errors);
  const [error] = errors;
  if (error) throw new Fault(`${placeOf(file, text, error.offset)}: ${syntaxProblem(text, error)}`, 'settings');
  if (!root) return undefined;
  if (root.type !== 'object') {
    throw new Fault(`${placeOf(file, text, root.offset)}: settings must be one object, in { and }.`, 'settings');
  }
  const twice = repeatedKey(root, []);
  if (twice) {
    throw new Fault(`${placeOf(file, text, twice.offset)}: ${twice.key} is set twice. Keep one.`, 'settings');
  }
  return root;
}

/** Throws a `Fault` that names the file, line and key of each mistake. */
export function parseSettings(file: string, text: string): Layer {
  const root = parseSyntax(file, text);
  const values: JsonObject = root ? getNodeValue(root) : {};
  const at = (path: JsonPath): string => `${placeOf(file, text, offsetOf(root, path))}: ${pathText(path)}`;
  let parsed = settingsSchema.safeParse(values);
  if (!parsed.success) {
    forgive(parsed.error.issues, values);
    parsed = settingsSchema.safeParse(values);
  }
  if (!parsed.success) {
    const mistakes = mistakesIn(parsed.error.issues, values).slice(0, MAX_LISTED);
    throw new Fault(mistakes.map(({ path, text }) => `${at(path)} ${text}`).join('\n'), 'settings');
  }
  const notices = unknownKeys(values, parsed.data)
    .filter(([key]) => key !== '$schema')
    .slice(0, MAX_LISTED)
    .map((path) => `${at(path)} is not a setting, and is ignored.${suggestFor(path)}`);
  const { hooks, notices: unsupported } = readHooks(file, parsed.data.hooks);
  return {
    values,
    settings: parsed.data,
    hooks,
    notices: [...notices, ...unsupported.map((text) => `${file}: ${text}`)],
  };
}

function meaningOf(issue: z.core.$ZodIssue, text: string): unknown {
  const plain = text.trim().toLowerCase();
  if (issue.code === 'invalid_value') return issue.values.find((value) => value === plain);
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.expected === 'boolean') return [true, false].find((value) => `${value}` === plain);
  return ['number', 'int'].includes(issue.expected) && /^\d+(\.\d+)?$/.test(plain) ? Number(plain) : undefined;
}

/** Puts right what can mean only one thing: a number or `true` in quotes, and a choice in capitals. */
function forgive(issues: readonly z.core.$ZodIssue[], values: JsonObject, base: JsonPath = []): void {
  for (const issue of issues) {
    const path = [...base, ...issue.path.map(String)];
    if (issue.code === 'invalid_union') forgive(issue.errors.flat(), values, path);
    const [holder, written] = [valueAt(values, path.slice(0, -1)), valueAt(values, path)];
    const meant = typeof written === 'string' ? meaningOf(issue, written) : undefined;
    if (meant !== undefined) Object.assign(holder ?? {}, { [path.at(-1) ?? '']: meant });
  }
}

export interface Mistake {
  path: JsonPath;
  /** Follows the key's name. */
  text: string;
}

export function mistakesIn(issues: readonly z.core.$ZodIssue[], values: unknown, base: JsonPath = []): Mistake[] {
  return issues.flatMap((issue) => {
    const path = [...base, ...issue.path.map((key) => (typeof key === 'number' ? key : String(key)))];
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], text: `is not a key.${suggestFor([...path, key])}` }));
    }
    if (issue.code === 'invalid_union') {
      const forms = issue.errors.map((errors) => mistakesIn(errors, values, path));
      const meant = forms.find((form) => form.every((mistake) => valueAt(values, mistake.path) !== undefined));
      return meant ?? forms[0] ?? [];
    }
    const value = valueAt(values, path);
    return [{ path, text: value === undefined ? 'is missing.' : `${expectation(issue)}${quote(path, value)}.` }];
  });
}

const KINDS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text in quotes',
  boolean: 'true or false',
  array: 'a list in [ and ]',
};

function expectation(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${KINDS[issue.expected] ?? 'an object in { and }'}`;
    case 'invalid_value':
      return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string') return 'must have some text';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    case 'invalid_format':
      return issue.format === 'url' ? 'must be an address that starts with http:// or https://' : issue.message;
    default:
      return `is not valid: ${issue.message}`;
  }
}

/** Values that may hold a key are never repeated, since errors reach logs. */
function quote(path: JsonPath, value: unknown): string {
  if (['mcpServers', 'externalAgents'].includes(String(path[0])) || (typeof value === 'object' && value)) return '';
  const text = JSON.stringify(value);
  return text.length <= 32 ? `, not ${text}` : '';
}

function parseDocument(file: string, text: string, errors: ParseError[]): Node | undefined {
  try {
    return parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Fault(`${file} is nested too deeply to be read.`, 'settings');
  }
}

function repeatedKey(node: Node, path: JsonPath): { key: string; offset: number } | undefined {
  const seen = new Set<string | number>();
  for (const [index, child] of (node.children ?? []).entries()) {
    const [name, value] = node.type === 'object' ? (child.children ?? []) : [undefined, child];
    const key = name ? String(name.value) : index;
    if (seen.has(key)) return { key: pathText([...path, key]), offset: child.offset };
    seen.add(key);
    const inner = value?.children && repeatedKey(value, [...path, key]);
    if (inner) return inner;
  }
  return undefined;
}

/** A missing key is placed at the nearest one around it. */
function offsetOf(root: Node | undefined, path: JsonPath): number {
  if (!root) return 0;
  const node = findNodeAtLocation(root, [...path]);
  if (!node) return offsetOf(root, path.slice(0, -1));
  return node.parent?.type === 'property' ? node.parent.offset : node.offset;
}

function placeOf(file: string, text: string, offset: number): string {
  return `${file}:${text.slice(0, offset).split(/\r\n|\r|\n/).length}`;
}
