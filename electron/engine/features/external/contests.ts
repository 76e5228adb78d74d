import type { Input } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import type { LandingEntry } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import type { Core } from '../../core.ts';
import { admit, rootSeed, titleFrom } from '../../sessions/roots.ts';
import type { ServingFeature } from '../feature.ts';

async function start(
  core: Core,
  { project, text, mode, entrants }: Input<'contests.start'>,
): Promise<{ contest: string; sessionIds: string[] }> {
  const contest = newId('n');
  const fallback = core.config.settings(project).model;
  const names = entrants.map(({ agent, model }) => agent ?? model ?? fallback);
  const seeds = await Promise.all(
    entrants.map(({ agent, model = agent ? undefined : fallback }, at) => {
      const repeated = names.filter((name) => name === names[at]).length > 1;
      const title = `${names[at]}${repeated ? ` #${at + 1}` : ''}: ${titleFrom(core.secrets.redact(text))}`;
      return rootSeed(core, { project, agent, model, mode, isolation: 'worktree', title });
    }),
  );
  // All are admitted before any is made, so that one bad entrant starts nobody.
  for (const seed of seeds) await admit(core, { ...seed, contest });
  const sessionIds = core.store.transact(() => seeds.map((seed) => core.store.create({ ...seed, contest }).id));
  for (const sessionId of sessionIds) await core.call('sessions.send', { sessionId, text });
  return { contest, sessionIds };
}

async function retire({ call, store }: Core, { id: sessionId }: Session): Promise<void> {
  await call('sessions.stop', { sessionId, subtree: true });
  for (const { id, worktree } of store.subtree(sessionId).reverse()) {
    if (worktree?.state === 'open') await call('worktrees.discard', { sessionId: id });
  }
  await call('sessions.update', { sessionId, archived: true, dismissed: true });
}

async function pick(core: Core, sessionId: string): Promise<LandingEntry> {
  const { contest, title } = core.store.get(sessionId);
  if (!contest) throw new Fault(`“${title}” is not part of a Best of N.`, 'usage');
  const rivals = core.store.all().filter((session) => session.contest === contest && session.id !== sessionId);
  const winner = rivals.find(({ worktree }) => worktree?.state === 'landing' || worktree?.state === 'landed');
  if (winner) throw new Fault(`“${winner.title}” has been chosen already.`, 'usage');
  const [entry] = await core.call('worktrees.land', { sessionIds: [sessionId] });
  if (!entry) throw new Fault(`“${title}” has nothing to land.`);
  if (entry.verdict.kind !== 'landed') return entry;
  await Promise.all(rivals.map((rival) => retire(core, rival)));
  return entry;
}

/** Best of N: one prompt, several roots, one winner. */
export function contestFeature(core: Core): ServingFeature<'contests'> {
  return {
    handlers: {
      'contests.start': (input) => start(core, input),
      'contests.pick': ({ sessionId }) => pick(core, sessionId),
    },
  };
}
