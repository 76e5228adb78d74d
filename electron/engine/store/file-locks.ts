import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Fault, messageOf } from '#shared/errors.ts';
import { isAlive, isByClock, ownIdentity, type ProcessIdentity } from '../base/process-identity.ts';
import { Sqlite } from './sqlite.ts';

export function lockPath(folder: string, key: string): string {
  return join(folder, createHash('sha1').update(key).digest('hex'));
}

/** Node cannot lock a file, but SQLite can: a write transaction that is never committed locks an empty one. */
export function tryLock(path: string): Sqlite | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = new Sqlite(path);
  try {
    file.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return file;
  } catch (error) {
    file.close();
    if (error instanceof Fault && messageOf(error.cause).includes('database is locked')) return undefined;
    throw error;
  }
}

function presencePath(database: Sqlite, { pid, started }: ProcessIdentity): string {
  return lockPath(join(dirname(database.path), 'locks'), `process:${pid} ${started}`);
}

function giveUp(lock: Sqlite | undefined): void {
  lock?.close();
  if (lock) rmSync(lock.path, { force: true });
}

/** Shows that this process is alive to those who cannot see its id, as from a container. Returns what ends that. */
export function showPresence(database: Sqlite): () => void {
  const lock = tryLock(presencePath(database, ownIdentity()));
  return () => giveUp(lock);
}

function showsPresence(database: Sqlite, identity: ProcessIdentity): boolean {
  const path = presencePath(database, identity);
  if (!existsSync(path)) return false;
  const lock = tryLock(path);
  giveUp(lock);
  return !lock;
}

/** Whether a Coppice process that shares this home still runs. Where its id alone cannot tell, its lock does. */
export function engineRuns(database: Sqlite, identity: ProcessIdentity): boolean {
  if (isDeepStrictEqual(identity, ownIdentity())) return true;
  return (!isByClock(identity) && isAlive(identity)) || showsPresence(database, identity);
}
