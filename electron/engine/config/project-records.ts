import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type Rule, ruleSchema } from '#shared/rules.ts';
import type { KeyValueTable, Store } from '../store/store.ts';
import { ownCommandsSchema } from './own-commands.ts';

/** What the person decided about a project. It is kept in the database, where the project cannot reach it. */
export type ProjectRecord = z.infer<typeof recordSchema>;
const recordSchema = ownCommandsSchema.extend({
  trust: z.enum(['undecided', 'trusted', 'declined']),
  rules: z.array(ruleSchema),
  /** The fingerprints of its hooks when it was trusted. */
  hooks: z.array(z.string()).optional(),
});

const records = (store: Store): KeyValueTable<ProjectRecord> => store.table('project-records', recordSchema);

export function readRecord(store: Store, folder: string): ProjectRecord {
  return records(store).get(folder) ?? { trust: 'undecided', rules: [] };
}

/** Reads and writes in one transaction, so that another process's change is never lost. */
export function updateRecord(
  store: Store,
  folder: string,
  change: (record: ProjectRecord) => Partial<ProjectRecord>,
): void {
  store.transact(() => {
    const record = readRecord(store, folder);
    records(store).put(folder, { ...record, ...change(record) });
  });
}

export function withRules(rules: Rule[], added: Rule[]): Rule[] {
  // As stored, a rule has no fields that are undefined.
  const all: Rule[] = JSON.parse(JSON.stringify([...rules, ...added]));
  return all.filter((rule, index) => all.findIndex((other) => isDeepStrictEqual(other, rule)) === index);
}
