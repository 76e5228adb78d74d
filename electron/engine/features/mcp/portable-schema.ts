// Servers write any JSON Schema. Providers and chat templates each refuse a different part of it, and with it the request.
import type { Json } from '#shared/calls.ts';
import { clip } from './content.ts';

type Schema = Record<string, Json>;

/** What every provider takes: one type, no references, no unions. The rest is said in `notes`. */
interface Plain {
  /** Unset where anything goes. */
  type?: string;
  notes: string[];
  choices?: Json[];
  items?: Plain;
  properties: Map<string, Plain>;
  required: string[];
}

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean'];
const LIMITS = /^(default|format|pattern|multipleOf|uniqueItems|(exclusiveM|m)(in|ax)(imum|Length|Items))$/;
const MAX_NOTE_CHARS = 1000;
const MAX_DEPTH = 24;
/** References that fan out double the size at each level. */
const MAX_REFERENCES = 200;

export function schemaOf(value: Json | undefined): Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : {};
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function resolve(root: Schema, reference: string): Schema {
  const [document, ...steps] = reference.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const step = (node: Json | undefined, key: string): Json | undefined =>
    Array.isArray(node) ? node[Number(key)] : schemaOf(node)[key];
  return schemaOf(document === '#' ? steps.reduce(step, root) : undefined);
}

function typeOf(value: Json): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

function plain(fields: Partial<Plain> = {}): Plain {
  return { notes: [], properties: new Map(), required: [], ...fields };
}

function inWords(schema: Plain): string {
  return clip(JSON.stringify(write(schema)), MAX_NOTE_CHARS);
}

/** A value must fit `all` of the parts, or `any` one of them. */
function merge(parts: Plain[], fit: 'all' | 'any'): Plain {
  const [first, second] = parts;
  if (!first || !second) return first ?? plain();
  const names = new Set(parts.flatMap(({ properties }) => [...properties.keys()]));
  const items = parts.flatMap((part) => part.items ?? []);
  const lists = parts.map(({ choices }) => choices);
  const required = [...new Set(parts.flatMap((part) => part.required))];
  const join = (all: Plain[]): Plain => (fit === 'all' ? merge(all, 'all') : union(all));
  return {
    type: parts.find(({ type }) => type)?.type,
    notes: [...new Set(parts.flatMap(({ notes }) => notes))],
    choices:
      fit === 'all' ? lists.find(Boolean) : lists.every(Boolean) ? lists.flatMap((list) => list ?? []) : undefined,
    items: items.length > 0 ? join(items) : undefined,
    properties: new Map(
      [...names].map((name) => [name, join(parts.flatMap((part) => part.properties.get(name) ?? []))]),
    ),
    required: required.filter((name) => fit === 'all' || parts.every((part) => part.required.includes(name))),
  };
}

/** The first type stands for the union. The others, and which properties go together, are told in words. */
function union(all: Plain[]): Plain {
  const parts = all.filter(({ type }) => type !== 'null');
  const type = parts.find((part) => part.type)?.type;
  const [same, others] = [parts.filter((part) => part.type === type), parts.filter((part) => part.type !== type)];
  const merged = merge(same, 'any');
  const sets = [...new Set(same.map(({ required }) => `(${required.join(', ')})`))];
  const notes = [
    ...(sets.length > 1 ? [`Needs one of these sets of properties: ${sets.join(' or ')}.`] : []),
    ...new Set(others.map((other) => `Or: ${inWords(other)}`)),
    ...(parts.length < all.length ? ['Can be null.'] : []),
  ];
  return { ...merged, notes: [...merged.notes, ...notes] };
}

function read(root: Schema): Plain {
  let references = 0;

  /** A reference to a schema that is still being read, or to another document, keeps only its type. */
  function follow(reference: string, within: Schema[]): Plain {
    const target = resolve(root, reference);
    if (!within.includes(target) && ++references <= MAX_REFERENCES) return visit(target, within);
    const type = TYPES.find((each) => each === target.type) ?? 'object';
    return plain({ type, notes: [`Another ${reference.split('/').slice(1).at(-1) ?? 'set of these arguments'}.`] });
  }

  function visit(given: Json | undefined, above: Schema[]): Plain {
    if (above.length > MAX_DEPTH) return plain();
    const schema = schemaOf(given);
    const within = [...above, schema];
    const inner = (each: Json | undefined): Plain => visit(each, within);
    const { description, type, properties, additionalProperties } = schema;
    const choices = 'const' in schema ? [schema.const ?? null] : listOf(schema.enum);
    const items = [schema.prefixItems ?? [], schema.items ?? []].flat();
    const limits = Object.entries(schema).filter(([key, value]) => LIMITS.test(key) && value !== null);
    const values = Object.keys(schemaOf(additionalProperties)).length > 0 ? inner(additionalProperties) : undefined;
    const notes = [
      ...(typeof description === 'string' ? [description] : []),
      ...(limits.length > 0
        ? [`(${limits.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join(', ')})`]
        : []),
      ...(values ? [`Each value: ${inWords(values)}`] : []),
    ];
    const own = plain({
      choices: choices.length > 0 ? choices : undefined,
      items: items.length > 0 ? union(items.map(inner)) : undefined,
      properties: new Map(Object.entries(schemaOf(properties)).map(([name, each]) => [name, inner(each)])),
      required: listOf(schema.required).filter((name) => typeof name === 'string'),
    });
    const stated = [type].flat().flatMap((each) => (typeof each === 'string' ? each.toLowerCase() : []));
    const known = stated.filter((each) => each === 'null' || TYPES.includes(each));
    const types = known.length > 0 ? known : properties ? ['object'] : own.items ? ['array'] : choices.map(typeOf);
    if (types.length > 0 && types.every((each) => each === 'null')) return plain({ type: 'null', notes });
    const unions = [listOf(schema.anyOf), listOf(schema.oneOf)].filter((each) => each.length > 0);
    return merge(
      [
        plain({ notes }),
        types.length > 0 ? union([...new Set(types)].map((each) => ({ ...own, type: each }))) : own,
        ...(typeof schema.$ref === 'string' ? [follow(schema.$ref, within)] : []),
        ...listOf(schema.allOf).map(inner),
        ...unions.map((each) => union(each.map(inner))),
      ],
      'all',
    );
  }

  return visit(root, []);
}

function write({ type: given, notes, choices = [], items, properties, required }: Plain): Schema {
  const known = TYPES.find((each) => each === given);
  const type = known ?? 'string';
  const listed = [...new Set(choices)].filter((choice) => choice !== null);
  // Gemini takes only strings in an `enum`, and no empty one.
  const isEnum = type === 'string' && listed.every((choice) => choice && typeof choice === 'string');
  const description = [
    ...notes,
    ...(known ? [] : [given ? 'Only null.' : 'Any JSON value, not only a string.']),
    ...(listed.length > 0 && !isEnum ? [`One of ${JSON.stringify(listed)}.`] : []),
  ].join(' ');
  const present = required.filter((name) => properties.has(name));
  return {
    type,
    ...(description && { description }),
    ...(listed.length > 0 && isEnum && { enum: listed }),
    ...(type === 'array' && { items: write(items ?? plain()) }),
    ...(type === 'object' &&
      properties.size > 0 && {
        properties: Object.fromEntries([...properties].map(([name, each]) => [name, write(each)])),
        ...(present.length > 0 && { required: present }),
      }),
  };
}

/** A tool's schema as a model is shown it. Calls are still judged by the server's own. */
export function portableSchema(schema: Schema): Schema {
  // Providers refuse a tool whose schema lacks `properties`.
  return { properties: {}, ...write({ ...read(schema), type: 'object' }) };
}

/** The server's own schema with all its arguments in one place, where it spreads them over a union or a reference. */
export function gatherProperties(root: Schema): Schema {
  const { anyOf, oneOf, allOf, $ref, ...rest } = root;
  const parts = [...[anyOf, oneOf, allOf].flatMap(listOf), ...($ref ? [{ $ref }] : [])].map(schemaOf);
  if (parts.length === 0) return root;
  const forms = new Map<string, Json[]>();
  for (const part of [rest, ...parts]) {
    const { properties } = typeof part.$ref === 'string' ? resolve(root, part.$ref) : part;
    for (const [name, form] of Object.entries(schemaOf(properties)))
      forms.set(name, [...(forms.get(name) ?? []), form]);
  }
  const properties = Object.fromEntries([...forms].map(([name, each]) => [name, { anyOf: each }]));
  return { ...rest, properties, additionalProperties: true };
}
