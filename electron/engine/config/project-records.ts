import { isDeepStrictEqual } from 'node:util';
import type { Rule } from '#shared/rules.ts';
import type { Core } from '../core.ts';
import type { KeyValueTable } from '../store/store.ts';

/** What the person decided about a project. It is kept in the database, where the project cannot reach it. */
export interface ProjectRecord {
  trust: 'undecided' | 'trusted' | 'declined';
  rules: Rule[];
}

const shelfOf = (core: Core): KeyValueTable<ProjectRecord> => core.store.shelf('project-records');

export function readRecord(core: Core, folder: string): ProjectRecord {
  return shelfOf(core).get(folder) ?? { trust: 'undecided', rules: [] };
}

/** Reads and writes in one transaction, so that another process's change is never lost. */
export function updateRecord(
  core: Core,
  folder: string,
  change: (record: ProjectRecord) => Partial<ProjectRecord>,
): void {
  core.store.transact(() => {
    const record = readRecord(core, folder);
    shelfOf(core).put(folder, { ...record, ...change(record) });
  });
}

export function withRules(rules: Rule[], added: Rule[]): Rule[] {
  // As stored, a rule has no fields that are undefined.
  const all: Rule[] = JSON.parse(JSON.stringify([...rules, ...added]));
  return all.filter((rule, index) => all.findIndex((other) => isDeepStrictEqual(other, rule)) === index);
}
