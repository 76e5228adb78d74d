// Looser than the SDK's schemas, so that one odd entry or a newer kind of content does not cost the whole answer.
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';

const text = z.string().optional().catch(undefined);
const jsonObject = z.record(z.string(), z.json());

export const toolSchema = z.object({
  name: z.string().min(1),
  description: text,
  inputSchema: jsonObject.catch({}),
  execution: z.object({ taskSupport: text }).optional().catch(undefined),
});
export type ServerTool = z.infer<typeof toolSchema>;

export const resourceSchema = z.object({ uri: text, uriTemplate: text, name: text, description: text });

const contentsSchema = z.object({ uri: text, mimeType: text, text, blob: text });
export type Contents = z.infer<typeof contentsSchema>;

export const readSchema = z.object({ contents: z.array(contentsSchema) });

export const blockSchema = contentsSchema.extend({
  type: z.string(),
  name: text,
  data: text,
  resource: contentsSchema.optional(),
});
export type Block = z.infer<typeof blockSchema>;

export const callSchema = z.object({
  content: z.array(blockSchema).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type Called = z.infer<typeof callSchema>;

export const taskSchema = z.object({ task: z.object({ taskId: z.string() }) });

const MAX_PAGES = 200;
const pageSchema = z.looseObject({ nextCursor: text });

/** Reads a list to its end, even from a server whose cursors go round in a circle. */
export async function readPages<Item>(
  ask: (params: { cursor?: string }) => Promise<unknown>,
  field: string,
  item: z.ZodType<Item>,
): Promise<Item[]> {
  const items: Item[] = [];
  const asked = new Set<string | undefined>();
  let cursor: string | undefined;
  do {
    if (asked.add(cursor).size > MAX_PAGES) throw new Fault(`Its list of ${field} has more than ${MAX_PAGES} pages.`);
    const page = parseAnswer(pageSchema, await ask({ cursor }));
    for (const entry of parseAnswer(z.array(z.unknown()), page[field] ?? [])) {
      const parsed = item.safeParse(entry);
      if (parsed.success) items.push(parsed.data);
    }
    cursor = page.nextCursor;
  } while (cursor && !asked.has(cursor));
  return items;
}

export function parseAnswer<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  const parsed = schema.safeParse(answer);
  if (!parsed.success) throw new Fault(`The server's answer is not valid MCP: ${z.prettifyError(parsed.error)}`);
  return parsed.data;
}
