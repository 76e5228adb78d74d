import { z } from 'zod';
import { type TaskDraft, taskDraftSchema } from '#shared/api/tasks.ts';
import { Fault } from '#shared/errors.ts';
import type { Session, SessionSeed } from '#shared/session.ts';
import type { Secrets } from '../../base/secrets.ts';
import { defineTool, refuseIfWrappingUp, type Tool } from '../../calls/tool.ts';
import type { RootDeps } from '../../sessions/roots.ts';
import { childSeed } from '../delegation/child-seed.ts';
import { QUEUE_TASKS_DESCRIPTION, queuedText } from './prompts.ts';
import type { Queue } from './queue.ts';

export type AddingDeps = RootDeps & { secrets: Secrets };

const DEFAULT_AGENT = 'general';

/** Throws a `Fault` unless every one of the tasks could run. */
export async function seedTasks(
  deps: AddingDeps,
  root: Session,
  drafts: TaskDraft[],
): Promise<{ draft: TaskDraft; seed: SessionSeed }[]> {
  deps.secrets.learn(root.project);
  const orders = [];
  for (const draft of deps.secrets.redactAll(drafts)) {
    const order = { ...draft, agent: draft.agent ?? DEFAULT_AGENT, isolation: 'worktree' } as const;
    orders.push({ draft, seed: await childSeed(deps, root, order) });
  }
  return orders;
}

export function queueTasksTool(deps: AddingDeps, queue: Queue): Tool {
  const { store } = deps;
  return defineTool({
    name: 'queue_tasks',
    description: QUEUE_TASKS_DESCRIPTION,
    kind: 'delegate',
    input: z.object({ tasks: z.array(taskDraftSchema).min(1) }),
    label: ({ tasks }) => `Queueing ${tasks.length === 1 ? 'a task' : `${tasks.length} tasks`}`,
    access: ({ tasks }) =>
      [...new Set(tasks.map(({ agent }) => agent ?? DEFAULT_AGENT))].map((name) => ({ kind: 'agent', name })),
    run: async ({ tasks }, { run }) => {
      const spawnedAfter = (): number => {
        const [{ perTree, depth }, { spawned = 0 }] = [run.settings.subagents, run.session];
        if (depth === 0) throw new Fault('Nothing was queued: subagents are switched off (subagents.depth).');
        if (spawned + tasks.length <= perTree) return spawned + tasks.length;
        throw new Fault(
          `Nothing was queued: this tree may start ${perTree - spawned} more subagents (subagents.perTree).`,
        );
      };
      spawnedAfter();
      const orders = await seedTasks(deps, run.session, tasks);
      return () => {
        run.signal.throwIfAborted();
        refuseIfWrappingUp(run);
        store.set(run.session.id, { key: 'spawned', value: spawnedAfter() });
        queue.add(run.session.id, orders);
        return queuedText(tasks.length);
      };
    },
  });
}
