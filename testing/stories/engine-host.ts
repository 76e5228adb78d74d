// An engine in a process of its own, so that a test can kill it. `engine-process.ts` is the other end.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { Fault, messageOf, traceOf } from '#shared/errors.ts';
import { findFolders } from '../../electron/engine/base/folders.ts';
import { openEngine } from '../../electron/engine/engine.ts';
import type { Mishap, News, Order } from './engine-process.ts';

const tell = (news: News) => process.connected && process.send(news);
let planned: { after: number; mishap: Mishap } | undefined;

function strike() {
  const mishap = planned?.mishap;
  planned = undefined;
  if (mishap?.kind === 'kill') process.kill(process.pid, 'SIGKILL');
  if (mishap?.kind === 'save') fs.appendFileSync(mishap.path, mishap.text);
}

/** An effect is a commit, the start of a program or a rename. Stories tell time by them. */
function effect() {
  tell({ kind: 'effect' });
  if (planned && planned.after-- <= 0) strike();
}

const { spawn } = childProcess;
childProcess.spawn = (...args) => {
  effect();
  const child = spawn(...args);
  // A shell that reads its input starts a program for each line.
  const write = args[1]?.[0] === '-s' && child.stdin.write.bind(child.stdin);
  if (write) child.stdin.write = (line) => effect() ?? write(line);
  return child;
};
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  // No system call compares a file and replaces it in one step, so a save just before the rename cannot be seen.
  effect();
};

const opening = openEngine({
  env: process.env,
  folders: findFolders(process.env),
  keys: { encrypted: () => true, get: () => undefined, set: () => {} },
  answers: 'everything',
  log: (level, text) => level === 'error' && tell({ kind: 'bug', text }),
}).then((engine) => {
  engine.subscribe((push) => {
    if (push.type === 'alert') tell({ kind: 'bug', text: push.text });
    if (push.type !== 'commit' || push.events.length === 0) return;
    const trees = new Set(push.events.flatMap(({ type, treeId }) => (type === 'status' ? [treeId] : [])));
    for (const id of trees) if (engine.core.store.find(id)) tell({ kind: 'tree', tree: engine.core.store.subtree(id) });
    effect();
  });
  return engine;
});

process.on('disconnect', () => process.exit());
process.on('message', async (order: Order) => {
  const engine = await opening;
  try {
    if (order.kind === 'plan') planned = order;
    if (order.kind === 'strike') strike();
    const value = order.kind === 'call' ? await engine.call(order.name, order.input) : undefined;
    if (order.kind === 'close') await engine.close();
    tell({ kind: 'answer', id: order.id, value });
  } catch (error) {
    if (!(error instanceof Fault)) tell({ kind: 'bug', text: traceOf(error) });
    tell({ kind: 'answer', id: order.id, refusal: messageOf(error) });
  }
});
