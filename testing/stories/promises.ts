// What must hold after every step of a story. Each function returns how it does not.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { needsOf, needySessions } from '#shared/needs.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { BUG, POOL_WIDTH, type World } from './world.ts';

export const subtree = (all: Session[], top: Session): Session[] => [
  top,
  ...all.filter(({ parentId }) => parentId === top.id).flatMap((child) => subtree(all, child)),
];

/** The cards that the window shows under Needs you. */
export const cardsOf = (sessions: Session[]) => needsOf(needySessions(new Map(sessions.map((one) => [one.id, one]))));

const runsBeneath = (all: Session[], top: Session) =>
  subtree(all, top).some((one) => one.commands?.length || (one !== top && isActive(one.status)));

export function linesLost({ lines, has, read }: World) {
  return [...lines]
    .filter(([line, file]) => !(has(file) && read(file).split('\n').includes(line)))
    .map(([line, file]) => `The person's line "${line}" is gone from ${file}.`);
}

export function doneTooEarly(sessions: Session[]) {
  return sessions
    .filter(({ status }) => status.kind === 'done')
    .flatMap((session) => [
      ...(runsBeneath(sessions, session) ? [`${session.title} is done while something runs beneath it.`] : []),
      ...(session.goal?.state === 'unmet' ? [`${session.title} is done with its goal unmet.`] : []),
    ]);
}

/** Git's name for a folder of plain files, worked out without git or the engine. */
function treeHash(files: [name: string, bytes: Buffer][]) {
  const hash = (kind: string, body: Buffer) => createHash('sha1').update(`${kind} ${body.length}\0`).update(body);
  const entries = files.flatMap(([name, bytes]) => [Buffer.from(`100644 ${name}\0`), hash('blob', bytes).digest()]);
  return hash('tree', Buffer.concat(entries)).digest('hex');
}

export function falseBadges({ sessions }: World) {
  return sessions.flatMap(({ title, cwd, checks }) => {
    if (!checks || checks.stale) return [];
    // The copy that a conflict sets aside is nobody's work, and never lands.
    const names = readdirSync(cwd).filter((name) => name !== '.git' && !name.endsWith('.coppice-yours'));
    const files = names.sort().map((name): [string, Buffer] => [name, readFileSync(join(cwd, name))]);
    if (treeHash(files) !== checks.tree) return [`${title} shows checks ${checks.state} on other files than it has.`];
    const verdict = files.some(([, bytes]) => bytes.includes(BUG)) ? 'failed' : 'passed';
    return checks.state === verdict ? [] : [`${title} shows checks ${checks.state} on files where they ${verdict}.`];
  });
}

export function fallenTotals({ sessions, totals }: World) {
  return sessions.flatMap((session) => {
    const tokens = session.parentId ? 0 : tokensOf(totalUsage(subtree(sessions, session)));
    return Object.entries({ tokens, 'worked time': session.workedMs }).flatMap(([what, now]) => {
      const was = totals.get(`${session.id} ${what}`) ?? 0;
      totals.set(`${session.id} ${what}`, now);
      return now < was ? [`The ${what} of ${session.title} fell from ${was} to ${now}.`] : [];
    });
  });
}

/** A card that holds nobody up is one that no answer will reach. Whether answers clear the others, the moves find out. */
export function deadCards({ sessions }: World) {
  return sessions.flatMap((session) => {
    const { title, status, requests, pause } = session;
    if (requests.length > 0 && !isActive(status)) return [`${title} is ${status.kind}, and still has a card.`];
    const holds = subtree(sessions, session).some((one) => isActive(one.status) || one.status.kind === 'interrupted');
    return pause && !holds ? [`${title} has a pause that holds nobody.`] : [];
  });
}

/** Empty once all that shows as going on is waiting for the model or the person. A status that is not true never is. */
export function unrest({ sessions, asking }: World) {
  const atWork = sessions.filter(({ status }) => status.kind === 'working');
  const thinking = atWork.filter(({ status }) => !status.held);
  const waitsForAMove = (session: Session) => {
    const { status, requests, treeId, checks, worktree } = session;
    if (checks?.state === 'running' || worktree?.state === 'landing') return false;
    if (status.kind === 'working') return status.phase === 'model' && thinking.length > 0;
    if (status.kind === 'queued') return atWork.filter(({ parentId }) => parentId).length >= POOL_WIDTH;
    if (status.kind === 'waiting') return runsBeneath(sessions, session);
    if (status.kind === 'needs-you') return requests.length > 0;
    if (status.kind === 'paused') return sessions.some(({ id, pause }) => id === treeId && pause);
    return !isActive(status);
  };
  return [
    ...sessions
      .filter((session) => !waitsForAMove(session))
      .map(({ title, status, checks, worktree }) => `${title} stays at ${JSON.stringify([status, checks, worktree])}.`),
    ...(thinking.length === asking.size ? [] : [`${thinking.length} show as thinking, and ${asking.size} are.`]),
  ];
}
