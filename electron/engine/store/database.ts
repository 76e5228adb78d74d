import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, messageOf } from '#shared/errors.ts';
import { MIGRATIONS } from './migrations.ts';
import { Sqlite } from './sqlite.ts';

const WAL_ATTEMPTS = 200;

export function databasePath(dataFolder: string): string {
  return join(dataFolder, 'coppice.db');
}

/** Opens the database at the current version. One that cannot be understood is refused before anything is written. */
export async function openDatabase(path: string, migrations: readonly string[] = MIGRATIONS): Promise<Sqlite> {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Fault(`Coppice cannot make its data folder: ${messageOf(error)}`, 'storage');
  }
  const sql = new Sqlite(path);
  try {
    const version = knownVersion(sql, migrations);
    await enableWal(sql);
    // A checkpoint waits for the disk, so the log may grow to 32 MB between two.
    sql.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA wal_autocheckpoint = 8000');
    if (version < migrations.length) {
      if (version > 0) backUp(sql, version);
      migrate(sql, migrations);
    }
    return sql;
  } catch (error) {
    sql.close();
    throw error;
  }
}

function knownVersion(sql: Sqlite, migrations: readonly string[]): number {
  const [{ version, tables } = { version: 0, tables: 0 }] = sql.all<{ version: number; tables: number }>(
    'SELECT user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_user_version',
  );
  if (version > migrations.length) {
    throw new Fault(
      `The database ${sql.path} was written by a newer Coppice (format ${version}; this one reads up to ${migrations.length}), and has been left as it is. Update Coppice to open it.`,
      'storage',
    );
  }
  if (version === 0 && tables > 0) {
    throw new Fault(`${sql.path} is not a Coppice database, and has been left as it is. Move it away.`, 'storage');
  }
  return version;
}

/** The switch to WAL ignores the busy timeout, and two processes may open a fresh home at once. */
async function enableWal(sql: Sqlite): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return sql.exec('PRAGMA journal_mode = WAL');
    } catch (error) {
      if (attempt === WAL_ATTEMPTS || !/locked/.test(messageOf(error))) throw error;
      await sleep(25);
    }
  }
}

function backUp(sql: Sqlite, version: number): void {
  const partial = `${sql.path}.${process.pid}.partial`;
  try {
    sql.run('VACUUM INTO ?', partial);
    renameSync(partial, `${sql.path}.v${version}.backup`);
  } finally {
    rmSync(partial, { force: true });
  }
}

function migrate(sql: Sqlite, migrations: readonly string[]): void {
  sql.write(() => {
    // Read again under the lock: another process may have migrated meanwhile.
    for (const migration of migrations.slice(knownVersion(sql, migrations))) sql.exec(migration);
    sql.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}
