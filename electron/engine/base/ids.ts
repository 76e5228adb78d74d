import { randomUUID } from 'node:crypto';

/** Short enough for a model to copy without a slip, and safe in a file or branch name. */
export function newId(prefix: string): string {
  const uuid = randomUUID();
  return `${prefix}_${uuid.slice(0, 8)}${uuid.slice(-4)}`;
}
