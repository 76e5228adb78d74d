import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isObject } from '#shared/json.ts';

/** The parts of a JSON Schema that say what a value should be. A server's schema may hold anything, or be broken. */
const schemaShape = z.object({
  $ref: z.string().optional(),
  type: z.union([z.string(), z.array(z.string())]).optional(),
  anyOf: z.array(z.unknown()).optional(),
  oneOf: z.array(z.unknown()).optional(),
  allOf: z.array(z.unknown()).optional(),
  items: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).optional(),
  required: z.array(z.string()).optional(),
  additionalProperties: z.unknown().optional(),
  patternProperties: z.unknown().optional(),
});
type Schema = z.infer<typeof schemaShape>;

/** Other names for a schema's properties. Under `ignored` go the names that change nothing. */
export type Aliases = Record<string, readonly string[]>;

/** Ends a schema that refers to itself. */
const MAX_SCHEMA_DEPTH = 6;

/** What models add to say why they call a tool. */
const REMARKS =
  /^(explanation|reasoning|rationale|justification|thoughts?|thinking|taskprogress|toolaction|toolsummary)$/;
/** These are remarks to our own tools, but somebody else's may be meant to store them. */
const OWN_REMARKS = /^(description|reason|purpose|intent|comment|title)$/;

/** `filePath` is `file_path`, but `-c` is not `-C`. */
function fold(name: string): string {
  return name.startsWith('-') ? name : name.replace(/[_-]/g, '').toLowerCase();
}

function isEmpty(value: unknown): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** The plain schemas that a value may fit, through references and unions. One without a type takes anything. */
function choicesOf(schema: unknown, root: unknown, depth = 0): Schema[] {
  const { data } = schemaShape.safeParse(schema);
  if (!data || depth > MAX_SCHEMA_DEPTH) return [{}];
  if (data.$ref) {
    const [, ...steps] = data.$ref.split('/');
    const target = steps.reduce((node, step) => (isObject(node) ? node[step] : undefined), root);
    return data.$ref.startsWith('#') ? choicesOf(target, root, depth + 1) : [{}];
  }
  const union = data.anyOf ?? data.oneOf ?? (data.allOf?.length === 1 ? data.allOf : undefined);
  return union && !data.type ? union.flatMap((choice) => choicesOf(choice, root, depth + 1)) : [data];
}

function takes({ type }: Schema, value: unknown): boolean {
  const kind = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  return !type || [type].flat().some((each) => each === kind || (each === 'integer' && Number.isInteger(value)));
}

/** What a string spells in JSON or in Python, or undefined. */
function spelledBy(text: string): unknown {
  if (/^(true|false)$/i.test(text)) return /^t/i.test(text);
  if (/^(null|none|undefined|)$/i.test(text)) return null;
  try {
    const value: unknown = JSON.parse(/["\\]/.test(text) ? text : text.replaceAll("'", '"'));
    // A long id would be rounded to another one.
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? undefined : value;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** A string where the schema takes none becomes the one value that it can stand for. */
function fromString(text: string, choices: Schema[]): unknown {
  const fits = (value: unknown): boolean => choices.some((choice) => takes(choice, value));
  if (fits(text)) return text;
  const value = spelledBy(text.trim());
  if (value === null || (value !== undefined && fits(value))) return value;
  // With a separator in it, it may be one item or several.
  return fits([]) && !/^\s*\[|[,\n]/.test(text) ? [text] : text;
}

/** Whether the schema lists all the properties that mean something to the tool. */
function isClosed(schema: Schema): boolean {
  if (schema.patternProperties || schema.anyOf || schema.oneOf || schema.allOf) return false;
  if (schema.additionalProperties !== undefined) return schema.additionalProperties === false;
  return Object.keys(schema.properties ?? {}).length > 0;
}

/** Gives arguments the names and types that a JSON Schema asks for, where that takes no guess. It validates nothing else. */
export function conform(
  args: unknown,
  root: unknown,
  { aliases = {}, foreign }: { aliases?: Aliases; foreign: boolean },
): { value: unknown; faults: string[] } {
  const faults: string[] = [];
  const isRemark = (key: string): boolean => REMARKS.test(fold(key)) || (!foreign && OWN_REMARKS.test(fold(key)));

  function visit(given: unknown, schema: unknown, at: string, others: Aliases = {}): unknown {
    const choices = choicesOf(schema, root);
    const value = typeof given === 'string' ? fromString(given, choices) : given;
    const [only, second] = choices.filter((choice) => takes(choice, value));
    if (!only || second) return value;
    if (Array.isArray(value) && only.items) return value.map((item, n) => visit(item, only.items, `${at}${n}.`));
    return isObject(value) ? visitObject(value, only, at, others) : value;
  }

  function visitObject(given: object, schema: Schema, at: string, others: Aliases): object {
    const { properties = {}, required = [] } = schema;
    const names = Object.keys(properties);
    const taken = new Map<string, { key: string; value: unknown }>();
    for (const [key, raw] of Object.entries(given)) {
      const isKey = (name: string): boolean => fold(name) === fold(key);
      if (!names.includes(key) && (!isClosed(schema) || required.includes(key))) {
        taken.set(key, { key, value: raw });
        continue;
      }
      const name = names.includes(key) ? key : names.find((each) => isKey(each) || others[each]?.some(isKey));
      if (name === undefined) {
        if (isEmpty(raw) || isRemark(key) || others.ignored?.some(isKey)) continue;
        faults.push(`${at}${key}: there is no such argument, so it cannot be honoured`);
        continue;
      }
      const value = visit(raw, properties[name], `${at}${name}.`);
      const earlier = taken.get(name);
      const nullable = choicesOf(properties[name], root).some((choice) => takes(choice, null));
      if (value === null && (earlier || !(nullable || required.includes(name)))) continue;
      if (earlier && earlier.value !== null && !isDeepStrictEqual(earlier.value, value))
        faults.push(`${at}${earlier.key} and ${key}: these are one argument, with two values. Give only ${name}`);
      taken.set(name, { key, value });
    }
    return Object.fromEntries([...taken].map(([name, { value }]) => [name, value]));
  }

  return { value: visit(args, root, '', aliases), faults };
}
