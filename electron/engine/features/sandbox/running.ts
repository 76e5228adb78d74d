import { z } from 'zod';
import { identify, isAlive, processIdentitySchema } from '../../base/process-identity.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import { groupRuns } from '../../workspace/process-tree.ts';
import { putPlaceholder, removePlaceholder } from '../../workspace/sandbox/placeholders.ts';

const confinedSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  process: processIdentitySchema,
  network: z.number(),
  proxyPort: z.number(),
  placeholders: z.array(z.object({ path: z.string(), text: z.string().optional() })),
});
export type ConfinedCommand = z.infer<typeof confinedSchema>;

/** What it left behind, as `server &` does, stays in its group. */
function runs({ process }: ConfinedCommand): boolean {
  return isAlive(process) || (!identify(process.pid) && groupRuns(process.pid));
}

/** The confined commands of every engine. A placeholder that is removed stops protecting, so it outlasts all that use it. */
export class Running {
  readonly #store: Store;
  readonly #table: KeyValueTable<ConfinedCommand>;

  constructor(store: Store) {
    this.#store = store;
    this.#table = store.table('confined-commands', confinedSchema);
  }

  list(sessionId?: string): ConfinedCommand[] {
    return this.#table.list().filter((command) => !sessionId || command.sessionId === sessionId);
  }

  placeholders(): Set<string> {
    return new Set(this.list().flatMap(({ placeholders }) => placeholders.map(({ path }) => path)));
  }

  add(command: ConfinedCommand): void {
    // Not under its session, since placeholders must be removed even if that is deleted first.
    this.#table.put(command.id, command);
    for (const placeholder of command.placeholders) putPlaceholder(placeholder);
  }

  /** Forgets those that have ended, and removes what only they needed. */
  sweep(): void {
    const ended = this.list().filter((command) => !runs(command));
    if (ended.length === 0) return;
    this.#store.transact(() => {
      for (const { id } of ended) this.#table.delete(id);
      const needed = this.placeholders();
      for (const placeholder of ended.flatMap(({ placeholders }) => placeholders)) {
        if (!needed.has(placeholder.path)) removePlaceholder(placeholder);
      }
    });
  }
}
