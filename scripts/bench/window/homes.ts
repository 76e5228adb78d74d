import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { EventBody } from '#shared/events.ts';
import { NO_USAGE } from '#shared/usage.ts';
import { databasePath, openDatabase } from '../../../electron/engine/store/database.ts';
import { Store } from '../../../electron/engine/store/store.ts';
import { FILES } from './model.ts';
import { prose } from './prose.ts';

export const SESSIONS = 1000;
export const LONG_TURNS = 5000;
const SHORT_TURNS = 10;

export function makeProject(path: string): string {
  mkdirSync(path);
  for (let index = 0; index < FILES; index++)
    writeFileSync(join(path, `f${index}.ts`), `export const value${index} = ${index};\n`.repeat(50));
  execFileSync('git', ['init', '-q'], { cwd: path });
  return path;
}

export function makeHome(path: string): string {
  mkdirSync(path);
  const subagents = { concurrency: 50, perTurn: 50 };
  writeFileSync(join(path, 'config.jsonc'), JSON.stringify({ model: 'm', permissions: { mode: 'auto' }, subagents }));
  return path;
}

/** The word that only this turn's prompt and answer hold. */
export function turnWord(session: number, turn: number): string {
  return `s${session}t${turn}x`;
}

function turnOf(name: string): EventBody[] {
  return [
    { type: 'message', message: { id: `m${name}`, from: 'person', text: `${name}${prose(5, 20, name)}` } },
    { type: 'status', status: { kind: 'working', phase: 'model', activity: 'Thinking' } },
    { type: 'reply', reply: { id: `r${name}`, model: 'm', text: prose(70, 130, name), reasoning: '', calls: [] } },
    { type: 'usage', usage: NO_USAGE },
    { type: 'status', status: { kind: 'done' } },
  ];
}

/** Stores 1,000 sessions of 20 messages, but for the newest, which has 10,000. Returns that one's id. */
export async function storeSessions(home: string, project: string): Promise<string> {
  const sql = await openDatabase(databasePath(home));
  const store = new Store(sql, () => {}, console.error);
  const add = (session: number, turns: number): string =>
    store.transact(() => {
      const { id } = store.create({ title: `Session ${session}`, project, cwd: project, agent: 'lead', depth: 0 });
      for (let turn = 0; turn < turns; turn++) store.append(id, ...turnOf(turnWord(session, turn)));
      return id;
    });
  for (let session = 1; session < SESSIONS; session++) add(session, SHORT_TURNS);
  const long = add(SESSIONS, LONG_TURNS);
  sql.checkpoint();
  sql.close();
  return long;
}
