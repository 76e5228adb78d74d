import type { EngineHandlers, Input } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import { hasLanded, type LandingEntry } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Config } from '../../config/config.ts';
import { admit, type RootDeps, rootSeed, titleFrom } from '../../sessions/roots.ts';
import type { ServingFeature } from '../feature.ts';

interface Deps extends RootDeps {
  secrets: Secrets;
  config: Config;
  /** An entrant is started, landed and put away just as the person would do it. */
  actions: Pick<
    EngineHandlers,
    'sessions.send' | 'sessions.stop' | 'sessions.update' | 'worktrees.land' | 'worktrees.discard'
  >;
}

async function start(
  deps: Deps,
  { project, text, mode, entrants }: Input<'contests.start'>,
): Promise<{ contest: string; sessionIds: string[] }> {
  const contest = newId('n');
  const fallback = deps.config.settings(project).model;
  const names = entrants.map(({ agent, model }) => agent ?? model ?? fallback);
  const seeds = await Promise.all(
    entrants.map(({ agent, model = agent ? undefined : fallback }, at) => {
      const repeated = names.filter((name) => name === names[at]).length > 1;
      const title = `${names[at]}${repeated ? ` #${at + 1}` : ''}: ${titleFrom(deps.secrets.redact(text))}`;
      return rootSeed(deps, { project, agent, model, mode, isolation: 'worktree', title });
    }),
  );
  // All are admitted before any is made, so that one bad entrant starts nobody.
  for (const seed of seeds) await admit(deps, { ...seed, contest });
  const sessionIds = deps.store.transact(() => seeds.map((seed) => deps.store.create({ ...seed, contest }).id));
  for (const sessionId of sessionIds) await deps.actions['sessions.send']({ sessionId, text });
  return { contest, sessionIds };
}

async function retire({ actions, store }: Deps, { id: sessionId }: Session): Promise<void> {
  await actions['sessions.stop']({ sessionId, subtree: true });
  for (const { id, worktree } of store.subtree(sessionId).reverse()) {
    if (worktree?.state === 'open') await actions['worktrees.discard']({ sessionId: id });
  }
  await actions['sessions.update']({ sessionId, archived: true, dismissed: true });
}

async function pick(deps: Deps, { sessionId, unchecked }: Input<'contests.pick'>): Promise<LandingEntry> {
  const { contest, title } = deps.store.get(sessionId);
  if (!contest) throw new Fault(`“${title}” is not part of a Best of N.`, 'usage');
  const rivals = deps.store.all().filter((session) => session.contest === contest && session.id !== sessionId);
  const winner = rivals.find((rival) => rival.worktree?.state === 'landing' || hasLanded(rival));
  if (winner) throw new Fault(`“${winner.title}” has been chosen already.`, 'usage');
  const [entry] = await deps.actions['worktrees.land']({ sessionIds: [sessionId], unchecked });
  if (!entry) throw new Fault(`“${title}” has nothing to land.`);
  if (entry.verdict.kind !== 'landed') return entry;
  await Promise.all(rivals.map((rival) => retire(deps, rival)));
  return entry;
}

/** Best of N: one prompt, several roots, one winner. */
export function contestFeature(deps: Deps): ServingFeature<'contests'> {
  return {
    handlers: {
      'contests.start': (input) => start(deps, input),
      'contests.pick': (input) => pick(deps, input),
    },
  };
}
