import type { z } from 'zod';
import { messageOf } from '#shared/errors.ts';
import { Refusal } from './failures.ts';
import type { Server } from './server.ts';
import { readPages } from './wire.ts';

const METHOD_NOT_FOUND = -32601;

/** All pages of one of the server's lists. A server that does not know the method has an empty one. */
export async function listAll<Item>(
  server: Server,
  list: { method: string; field: string; item: z.ZodType<Item> },
  signal: AbortSignal,
): Promise<Item[]> {
  try {
    return await readPages((page) => server.request(list.method, page, { signal }), list.field, list.item);
  } catch (error) {
    if (error instanceof Refusal && error.code === METHOD_NOT_FOUND) return [];
    throw error;
  }
}

/** A section for each server, so that one that fails does not hide the others. */
export async function catalog(servers: Server[], lines: (server: Server) => Promise<string[]>): Promise<string> {
  const sections = servers.map(async (server) => {
    const body = await lines(server).then((found) => found.join('\n') || '(none)', messageOf);
    return `Server ${server.name}:\n${body}`;
  });
  return (await Promise.all(sections)).join('\n\n');
}
