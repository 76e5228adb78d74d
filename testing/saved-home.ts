// A scratch folder (home, projects and their repositories) as one JSON file that names nothing of the machine that made it.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { databasePath } from '../electron/engine/store/database.ts';
import { Sqlite } from '../electron/engine/store/sqlite.ts';
import type { Methods } from './mcp-servers.ts';

type Row = Record<string, string | number | null>;

export interface SavedHome {
  /** The statements that make the empty database. */
  schema: string[];
  rows: Record<string, Row[]>;
  /** By path from the scratch folder. `null` is a folder. */
  files: Record<string, string | { base64: string } | null>;
}

/** What differs between the run that saves a home and the one that restores it. */
export interface Surroundings {
  root: string;
  home: string;
  project: string;
  modelUrl: string;
  mcpUrl: string;
}

/** The methods of the MCP server that a saved home watches. */
export const QUIET_EVENTS: Methods = {
  'events/list': () => ({ events: [{ name: 'build', delivery: ['poll'] }] }),
  'events/poll': () => ({ events: [], cursor: 'first' }),
};

/** The database is saved as rows. The rest is the browser's, a log, or made again when missing. */
const LEFT_OUT = /^(user|home\/(chromium|logs|coppice\.db.*|search\.db.*))(\/|$)|\/hooks\//;

function placeholders({ root, project, modelUrl, mcpUrl }: Surroundings): [name: string, value: string][] {
  return [
    ['<ROOT>', root],
    ['<MODEL_URL>', modelUrl],
    ['<MCP_URL>', mcpUrl],
    // It names the folder of the project's notes.
    ['<PROJECT_HASH>', createHash('sha256').update(project).digest('hex').slice(0, 12)],
  ];
}

function contentOf(path: string, root: string): SavedHome['files'][string] {
  if (statSync(path).isDirectory()) return null;
  const bytes = readFileSync(path);
  if (Buffer.from(bytes.toString()).equals(bytes) && !bytes.includes(0)) return bytes.toString();
  if (bytes.includes(root)) throw new Error(`${path} is binary and names the scratch folder, so it cannot be moved.`);
  return { base64: bytes.toString('base64') };
}

export function saveHome(where: Surroundings): string {
  const sql = new Sqlite(databasePath(where.home));
  const own = "sql IS NOT NULL AND name NOT LIKE 'sqlite%'";
  const tables = sql.column<string>(`SELECT name FROM sqlite_schema WHERE type = 'table' AND ${own}`);
  const paths = readdirSync(where.root, { recursive: true, encoding: 'utf8' }).filter((path) => !LEFT_OUT.test(path));
  const saved: SavedHome = {
    schema: [
      ...sql.column<string>(`SELECT sql FROM sqlite_schema WHERE ${own}`),
      `PRAGMA user_version = ${sql.value('PRAGMA user_version')}`,
    ],
    rows: Object.fromEntries(tables.map((table) => [table, sql.all<Row>(`SELECT * FROM ${table}`)])),
    files: Object.fromEntries(paths.sort().map((path) => [path, contentOf(join(where.root, path), where.root)])),
  };
  sql.close();
  // One row a line. A process's start names the machine's boot, and without that the process counts as gone.
  const text = JSON.stringify(saved, null, 1)
    .replace(/\n {3,}(?=[ }])\s*/g, '')
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(?=\/\d+)/g, 'another-boot');
  return `${placeholders(where).reduce((rest, [name, value]) => rest.replaceAll(value, name), text)}\n`;
}

export function restoreHome(text: string, where: Surroundings): SavedHome {
  const filled = placeholders(where).reduce((rest, [name, value]) => rest.replaceAll(name, value), text);
  const saved: SavedHome = JSON.parse(filled);
  for (const [path, content] of Object.entries(saved.files)) {
    const target = join(where.root, path);
    if (content === null) mkdirSync(target, { recursive: true });
    else writeFileSync(target, typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'));
  }
  const sql = new Sqlite(databasePath(where.home));
  sql.write(() => {
    sql.exec(saved.schema.join(';\n'));
    for (const [table, rows] of Object.entries(saved.rows)) {
      for (const values of rows.map((row) => Object.values(row))) {
        sql.run(`INSERT INTO ${table} VALUES (${values.map(() => '?').join()})`, ...values);
      }
    }
  });
  sql.close();
  return saved;
}
