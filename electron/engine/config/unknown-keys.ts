import { z } from 'zod';
import { isObject, type JsonPath, valueAt } from '#shared/json.ts';
import { settingsSchema } from '#shared/settings.ts';

/** The keys of `written` that parsing dropped. */
export function unknownKeys(written: unknown, parsed: unknown, path: JsonPath = []): JsonPath[] {
  if (!isObject(written)) return [];
  return Object.entries(written).flatMap(([key, value]) => {
    const kept = valueAt(parsed, [key]);
    return kept === undefined ? [[...path, key]] : unknownKeys(value, kept, [...path, key]);
  });
}

/** A sentence on what the person may have meant by an unknown key, or nothing. */
export function suggestFor(path: JsonPath): string {
  const key = String(path.at(-1));
  const known = keysAt(settingsSchema, path.slice(0, -1));
  const [head = '', ...rest] = key.split('.');
  if (rest.length > 0 && known.includes(head)) return ` Nest it: "${head}": { "${rest.join('.')}": … }.`;
  if (key === 'apiKey') return ' Save the key in the settings dialog, or name its variable in "apiKeyEnv".';
  const [nearest] = known
    .map((name) => ({ name, edits: distance(name.toLowerCase(), key.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, key.length / 3))
    .sort((a, b) => a.edits - b.edits);
  if (nearest) return ` Did you mean "${nearest.name}"?`;
  const section = Object.keys(settingsSchema.shape).find((name) => keysAt(settingsSchema, [name]).includes(key));
  return section && path.length === 1 ? ` It belongs inside "${section}".` : '';
}

function keysAt(schema: z.core.$ZodType | undefined, path: JsonPath): string[] {
  const [key, ...rest] = path;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return keysAt(schema.unwrap(), path);
  }
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (schema instanceof z.ZodObject) {
    return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[key], rest);
  }
  if (key === undefined) return [];
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  return schema instanceof z.ZodArray ? keysAt(schema.element, rest) : [];
}

/** Levenshtein's. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
