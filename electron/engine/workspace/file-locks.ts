import { statSync } from 'node:fs';

const queues = new Map<string, Promise<unknown>>();

/** Hard links are one file under several real paths. */
function keyOf(path: string): string {
  try {
    const { nlink, dev, ino } = statSync(path);
    if (nlink > 1) return `${dev}:${ino}`;
  } catch {
    // A file that is yet to be made is known by its path.
  }
  return path.toLowerCase();
}

/** Runs `work` after all earlier work on any of these real paths. All are taken at once, so none can deadlock. */
export async function withFileLocks<Value>(paths: string[], work: () => Promise<Value>): Promise<Value> {
  const keys = paths.map(keyOf);
  const turn = Promise.allSettled(keys.map((key) => queues.get(key))).then(work);
  for (const key of keys) queues.set(key, turn);
  try {
    return await turn;
  } finally {
    for (const key of keys) if (queues.get(key) === turn) queues.delete(key);
  }
}
