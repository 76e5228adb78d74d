import { z } from 'zod';
import type { ToolDescription } from './input.ts';

const derived = new WeakMap<z.ZodType, object>();

function derive(input: z.ZodType): object {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    unrepresentable: 'any',
    // The bounds of a safe integer tell a model nothing, and are paid for in every request.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return schema;
}

/** The JSON Schema of a tool's arguments. */
export function parametersOf({ parameters, input }: ToolDescription): object {
  if (parameters) return parameters;
  const schema = derived.get(input) ?? derive(input);
  derived.set(input, schema);
  return schema;
}
