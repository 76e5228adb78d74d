import type { Session, SessionSeed } from '#shared/session.ts';
import { admit, type RootDeps } from '../../sessions/roots.ts';

interface ChildOrder {
  agent: string;
  description: string;
  model?: string | null;
  isolation?: 'worktree' | null;
}

function modelFor(asked: string | undefined, parents: string | undefined): string | undefined {
  return !asked || /^\s*inherit\s*$/i.test(asked) ? parents : asked;
}

/** A child that could run. Throws a `Fault` otherwise. */
export async function childSeed(deps: RootDeps, parent: Session, order: ChildOrder): Promise<SessionSeed> {
  const { id: parentId, project, cwd, depth } = parent;
  const agent = await deps.agents.find(project, order.agent);
  // An external agent's models are its own, so none is inherited by it or from it.
  const inherits = !agent.runner && !parent.external;
  const model = modelFor(order.model || agent.model, inherits ? parent.model : undefined);
  const seed: SessionSeed = {
    parentId,
    project,
    cwd,
    depth: depth + 1,
    agent: agent.name,
    title: order.description.replace(/\s+/g, ' ').slice(0, 200),
    model,
    // An effort was chosen for one model, and may cost far more on another.
    effort: inherits && model === parent.model ? parent.effort : undefined,
    isolation: order.isolation ?? undefined,
    external: agent.runner ? {} : undefined,
  };
  await admit(deps, seed);
  return seed;
}
