import { createHash } from 'node:crypto';

/** OpenAI's limit on a function's name, which is the strictest. */
const MAX_LENGTH = 64;

/** Gives each tool a name that providers accept and no other has, and sorts by it so that prompt caches hold. */
export function nameTools<Entry extends { server: string; tool: string }>(
  entries: Entry[],
): (Entry & { name: string })[] {
  const exact = ({ server, tool }: Entry): string => `mcp__${server}__${tool}`;
  const plain = (entry: Entry): string => exact(entry).replace(/[^\w-]/g, '_');
  const uses = new Map<string, number>();
  for (const entry of entries) uses.set(plain(entry), (uses.get(plain(entry)) ?? 0) + 1);
  return entries
    .map((entry) => {
      const name = plain(entry);
      if (name.length <= MAX_LENGTH && uses.get(name) === 1) return { ...entry, name };
      const hash = createHash('sha256').update(`${entry.server}\0${entry.tool}`).digest('hex').slice(0, 8);
      return { ...entry, name: `${name.slice(0, MAX_LENGTH - hash.length - 1)}_${hash}` };
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
