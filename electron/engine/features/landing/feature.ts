import { Fault } from '#shared/errors.ts';
import { isLanded, type LandingEntry } from '#shared/landing.ts';
import { Locks } from '../../base/locks.ts';
import { Chores } from '../../sessions/chores.ts';
import { ownSession } from '../../sessions/guards.ts';
import type { ServingFeature } from '../feature.ts';
import { agentChanges } from './agent-changes.ts';
import { tellOfCollisions } from './collisions.ts';
import { type LandingDeps, recoverLandings } from './journal.ts';
import { land } from './land.ts';
import { landChanges } from './land-changes.ts';
import { landingText } from './prompts.ts';

export function landingFeature(deps: LandingDeps): ServingFeature<'worktrees.land' | 'worktrees.stopLanding'> {
  const { store, sessions, worktrees } = deps;
  const chores = new Chores<LandingEntry[]>();
  const leadsLandings = new Locks();
  const tools = [landChanges(deps, leadsLandings), agentChanges(deps)];
  const tidied = (sessionId: string): Promise<undefined> => leadsLandings.hold(sessionId, async () => undefined);
  tellOfCollisions(store, sessions);

  async function landForPerson(input: { sessionIds: string[]; unchecked?: boolean }): Promise<LandingEntry[]> {
    const [first, ...rest] = [...new Set(input.sessionIds)].map((id) => ownSession(store, id));
    if (!first || rest.some(({ parentId, project }) => parentId !== first.parentId || project !== first.project)) {
      throw new Fault('Only sessions with the same parent can land together.', 'usage');
    }
    const { parentId } = first;
    const progress = (activity: string): void => {
      for (const id of input.sessionIds) {
        const { worktree } = store.get(id);
        if (worktree?.state === 'landing' && worktree.progress !== activity) worktrees.show(id, { progress: activity });
      }
    };
    return chores.run([...input.sessionIds, ...(parentId ? [parentId] : [])], async (signal) => {
      const entries = await land(deps, { sessions: [first, ...rest], unchecked: input.unchecked, signal, progress });
      const text = `The user had Coppice land your subagents' work.\n${landingText(entries)}`;
      const title = entries.some(isLanded) ? 'You landed changes' : 'You tried to land changes';
      if (parentId) sessions.post(parentId, { from: 'engine', topic: 'landing', title, text, quiet: true });
      return entries;
    });
  }

  return {
    handlers: { 'worktrees.land': landForPerson, 'worktrees.stopLanding': ({ sessionId }) => chores.stop(sessionId) },
    tools: () => tools,
    onIdle: ({ session }) => tidied(session.id),
    onStop: async ({ id }) => void (await Promise.all([chores.stop(id), tidied(id)])),
    recover: () => recoverLandings(deps),
    close: async () => void (await Promise.all([chores.stop(), leadsLandings.settled()])),
  };
}
