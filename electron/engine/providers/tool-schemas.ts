import { z } from 'zod';
import type { ToolDescription } from './input.ts';

const derived = new WeakMap<z.ZodType, object>();

type Schema = z.core.JSONSchema.BaseSchema;

/** Tools take `null` for an argument that is left out, but some chat templates and gateways fail on a union type. */
function dropNull(schema: Schema): void {
  const options = schema.anyOf?.filter(({ type }) => type !== 'null');
  if (options?.length === 1) {
    delete schema.anyOf;
    Object.assign(schema, { ...options[0], ...schema });
  } else if (options) schema.anyOf = options;
  const [type, ...others] = [schema.type ?? []].flat().filter((name) => name !== 'null');
  if (type && others.length === 0) schema.type = type;
}

/** The bounds of a safe integer tell a model nothing, and are paid for in every request. */
function dropSafeBounds(schema: Schema): void {
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
}

function simplify(schema: z.core.JSONSchema._JSONSchema): void {
  if (typeof schema === 'boolean') return;
  dropNull(schema);
  dropSafeBounds(schema);
  const inner = [schema.items ?? [], schema.anyOf ?? [], schema.additionalProperties ?? []].flat();
  for (const one of [...inner, ...Object.values(schema.properties ?? {})]) simplify(one);
}

function derive(input: z.ZodType): object {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  simplify(schema);
  return schema;
}

/** The JSON Schema of a tool's arguments. */
export function parametersOf({ parameters, input }: Pick<ToolDescription, 'input' | 'parameters'>): object {
  if (parameters) return parameters;
  const schema = derived.get(input) ?? derive(input);
  derived.set(input, schema);
  return schema;
}
