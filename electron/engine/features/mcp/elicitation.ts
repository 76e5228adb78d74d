// A server's form, put to the person as one question for each field.
import type { ElicitResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Caller } from '../../calls/tool.ts';

const text = z.string().optional().catch(undefined);
const titled = z.array(z.object({ const: z.string(), title: text })).optional();
const choices = {
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: titled,
  anyOf: titled,
};
const fieldSchema = z.object({
  type: text,
  title: text,
  description: text,
  default: z
    .union([z.string(), z.number(), z.boolean(), z.array(z.string())])
    .optional()
    .catch(undefined),
  minimum: z.number().default(-Infinity),
  maximum: z.number().default(Infinity),
  items: z.object(choices).optional(),
  ...choices,
});
type Field = z.infer<typeof fieldSchema>;
type Value = NonNullable<Field['default']>;

const formSchema = z.object({
  message: z.string(),
  requestedSchema: z.object({
    properties: z.record(z.string(), fieldSchema),
    required: z.array(z.string()).default([]),
  }),
});

const [AGREE, LEAVE_OUT] = ['Agree', 'Leave it out'];

/** The values that a field may have, by what the person reads. Empty for one that is typed in. */
function choicesOf(field: Field): Map<string, string | boolean> {
  if (field.type === 'boolean') return new Map(Object.entries({ Yes: true, No: false }));
  const { enum: plain = [], enumNames = [], oneOf, anyOf } = field.items ?? field;
  const named = (oneOf ?? anyOf)?.map((one): [string, string] => [one.title ?? one.const, one.const]);
  return new Map(named ?? plain.map((value, at) => [enumNames[at] ?? value, value]));
}

/** Undefined if the field cannot hold what was typed. */
function readValue(field: Field, typed: string): Value | undefined {
  const offered = [...choicesOf(field)];
  const chosen = (words: string): string | boolean | undefined =>
    offered.find((pair) => pair.some((one) => `${one}`.toLowerCase() === words.trim().toLowerCase()))?.[1];
  if (field.type === 'array') {
    const all = (chosen(typed) ? [typed] : typed.split(',')).map(chosen);
    return all.every((one) => typeof one === 'string') ? all : undefined;
  }
  if (offered.length > 0) return chosen(typed);
  if (field.type !== 'number' && field.type !== 'integer') return typed;
  const number = Number(typed.trim() || Number.NaN);
  const fits = number >= field.minimum && number <= field.maximum && Number.isFinite(number);
  return fits && (field.type === 'number' || Number.isInteger(number)) ? number : undefined;
}

function describe(name: string, { title = name, description, type, minimum, maximum }: Field): string {
  const limits = [
    type === 'array' && 'several go with commas',
    minimum > -Infinity && `from ${minimum}`,
    maximum < Infinity && `up to ${maximum}`,
  ].filter(Boolean);
  return `${title}${description ? `: ${description}` : ''}${limits.length > 0 ? ` (${limits.join(', ')})` : ''}`;
}

export async function elicit(run: Caller, server: string, params: unknown, lapse: AbortSignal): Promise<ElicitResult> {
  const { message, requestedSchema: form } = formSchema.parse(params);
  const fields = Object.entries(form.properties);
  const content: Record<string, Value> = {};
  const ask = async (more: string, options: string[]): Promise<string | ElicitResult> => {
    const question = `The MCP server ${server} asks: ${message}${more}`;
    const answer = await run.ask({ kind: 'question', question, options }, { lapse });
    return answer?.kind === 'reply' ? answer.text : { action: answer ? 'decline' : 'cancel' };
  };
  if (fields.length === 0) {
    const said = await ask('', [AGREE]);
    return typeof said === 'string' ? { action: said === AGREE ? 'accept' : 'decline', content } : said;
  }
  for (const [at, [name, field]] of fields.entries()) {
    const offered = [...choicesOf(field).keys()];
    const optional = !form.required.includes(name);
    const options = [
      ...(offered.length > 0 ? offered : [field.default ?? []].flat().map(String)),
      ...(optional ? [LEAVE_OUT] : []),
    ];
    const place = fields.length > 1 ? `${at + 1} of ${fields.length}. ` : '';
    for (let again = ''; ; again = '\n\nThat is not something that this field can hold.') {
      const said = await ask(`\n\n${place}${describe(name, field)}${again}`, options);
      if (typeof said !== 'string') return said;
      if (optional && said === LEAVE_OUT) break;
      const value = readValue(field, said);
      if (value === undefined) continue;
      content[name] = value;
      break;
    }
  }
  return { action: 'accept', content };
}
