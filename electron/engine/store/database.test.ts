import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch } from '#testing/scratch.ts';
import { openDatabase } from './database.ts';
import { MIGRATIONS } from './migrations.ts';
import { Sqlite } from './sqlite.ts';
import { Store } from './store.ts';

const seed = { project: '/p', cwd: '/p', agent: 'lead', depth: 0, title: 'Kept' };

async function storeOf(path: string, migrations = MIGRATIONS) {
  const sql = await openDatabase(path, migrations);
  onTestFinished(() => sql.close());
  const pushes = [];
  return { sql, pushes, store: new Store(sql, (push) => pushes.push(push), console.error) };
}

function freshPath() {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  return join(scratch.home, 'coppice.db');
}

test('a migration keeps what was stored, after a backup of the old version', async () => {
  const path = freshPath();
  const old = await storeOf(path);
  const { id } = old.store.create(seed);
  old.sql.close();
  const { store, sql } = await storeOf(path, [...MIGRATIONS, 'CREATE TABLE later (x)']);
  expect([store.get(id).title, sql.value('PRAGMA user_version')]).toEqual(['Kept', MIGRATIONS.length + 1]);
  expect((await storeOf(`${path}.v${MIGRATIONS.length}.backup`)).store.get(id).title).toBe('Kept');
});

test('a migration that fails changes nothing', async () => {
  const path = freshPath();
  (await storeOf(path)).sql.close();
  await expect(openDatabase(path, [...MIGRATIONS, 'CREATE TABLE later (x); NONSENSE'])).rejects.toThrow();
  expect((await storeOf(path)).sql.column(`SELECT name FROM sqlite_schema WHERE name = 'later'`)).toEqual([]);
});

test.each([
  [
    'from a newer version',
    /newer Coppice/,
    async (path) => (await openDatabase(path, [...MIGRATIONS, 'CREATE TABLE later (x)'])).close(),
  ],
  ['that is damaged', /is damaged/, (path) => writeFileSync(path, 'This was never a database. '.repeat(200))],
  [
    'of another program',
    /not a Coppice database/,
    (path) => {
      const other = new Sqlite(path);
      other.exec('CREATE TABLE theirs (x)');
      other.close();
    },
  ],
])('a database %s is refused by name and left as it is', async (_name, message, make) => {
  const path = freshPath();
  await make(path);
  const before = readFileSync(path);
  await expect(openDatabase(path)).rejects.toMatchObject({ kind: 'storage', message: expect.stringMatching(message) });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('on a full disk nothing is half stored or published, and writing goes on once there is room', async () => {
  const { sql, store, pushes } = await storeOf(freshPath());
  const { id } = store.create(seed);
  store.append(id, { type: 'status', status: { kind: 'queued' } });
  sql.exec(`PRAGMA max_page_count = ${sql.value('PRAGMA page_count')}`);
  const write = () =>
    store.append(
      id,
      { type: 'status', status: { kind: 'done' } },
      { type: 'notice', level: 'info', text: 'x'.repeat(100_000) },
    );
  expect(write).toThrow(/disk may be full/);
  expect([store.get(id).status.kind, store.get(id).eventCount, pushes.length]).toEqual(['queued', 2, 2]);
  sql.exec('PRAGMA max_page_count = 100000');
  write();
  expect(store.log.range(id, 0).map(({ seq }) => seq)).toEqual([1, 2, 3, 4]);
});

test('commits are heard in their order, even when a listener commits', async () => {
  const { store } = await storeOf(freshPath());
  const { id } = store.create(seed);
  const heard = [];
  store.onEvent(({ index }) => index === 1 && store.set(id, { key: 'title', value: 'Third' }));
  store.onEvent(({ index }) => heard.push(index));
  store.set(id, { key: 'title', value: 'First' }, { key: 'title', value: 'Second' });
  expect(heard).toEqual([1, 2, 3]);
});
