import { rethrowBug } from '#shared/errors.ts';
import { hasWorktree } from '#shared/landing.ts';
import { plural } from '#shared/plural.ts';
import type { Session } from '#shared/session.ts';
import { type Task, type TaskFact, tasksAmong } from '#shared/tasks.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import type { Engine } from '../engine/engine.ts';

function spendingOf(tree: Session[]): string {
  const usage = totalUsage(tree);
  const dollars = `$${usage.usd.toFixed(usage.usd < 1 ? 4 : 2)}`;
  const cost = usage.unpriced ? (usage.usd > 0 ? `at least ${dollars}` : 'cost unknown') : dollars;
  const agents = tree.length === 1 ? '1 agent' : `${tree.length} agents`;
  const failures = tree.filter(({ parentId, status }) => parentId && status.kind === 'failed').length;
  return `${agents}${failures > 0 ? ` (${failures} failed)` : ''}, ${usage.estimated ? 'about ' : ''}${tokensOf(usage)} tokens, ${cost}`;
}

/** The sessions whose worktrees hold changes. One that cannot be read may hold some. */
async function unlandedWork(call: Engine['call'], tree: Session[]): Promise<Session[]> {
  const isolated = tree.filter(hasWorktree);
  const changes = await Promise.all(
    isolated.map(({ id }) => call('changes.list', { sessionId: id }).catch(rethrowBug)),
  );
  return isolated.filter((_session, at) => changes[at]?.files.length !== 0);
}

/** The sessions whose failed checks are still the last word on their folder. */
function failingChecks(tree: Session[]): Session[] {
  const byId = new Map(tree.map((session) => [session.id, session]));
  const passedAt = new Map<string, number>();
  for (const { cwd, checks } of tree) {
    if (checks?.state === 'passed') passedAt.set(cwd, Math.max(checks.at, passedAt.get(cwd) ?? 0));
  }
  const worktreeGone = (session: Session | undefined): boolean =>
    session !== undefined &&
    (session.worktree ? !hasWorktree(session) : worktreeGone(byId.get(session.parentId ?? '')));
  return tree.filter((session) => {
    const { cwd, checks } = session;
    return checks?.state === 'failed' && checks.at > (passedAt.get(cwd) ?? 0) && !worktreeGone(session);
  });
}

/** What a run ends with. The very last line has all of the counts, for those who read no other. */
export async function summaryLines(call: Engine['call'], treeId: string): Promise<string[]> {
  const tree = await call('sessions.tree', { sessionId: treeId });
  const failing = failingChecks(tree);
  const unlanded = await unlandedWork(call, tree);
  const nameOf = ({ parentId, title }: Session): string => (parentId ? `"${title}"` : 'the lead');
  const tasks = tasksAmong(tree);
  const inState = (state: TaskFact['state']): Task[] => tasks.filter(({ task }) => task.state === state);
  const counts = [
    spendingOf(tree),
    tasks.length > 0 && `${inState('landed').length} of ${plural(tasks.length, 'task')} landed`,
    failing.length > 0 && `checks failed for ${plural(failing.length, 'agent')}`,
    unlanded.length > 0 && `${plural(unlanded.length, 'worktree')} not landed`,
  ];
  return [
    ...inState('stuck').map((one) => `Stuck: ${nameOf(one)}. ${one.task.why?.split('\n')[0]}`),
    ...failing.map((session) => {
      const { failure, stale } = session.checks ?? {};
      const since = stale ? ' (the files have changed since)' : '';
      return `Checks failed for ${nameOf(session)}${failure ? `: ${failure.command}` : ''}${since}`;
    }),
    ...unlanded.map((session) => `Not landed: the work of ${nameOf(session)} is still in the worktree ${session.cwd}`),
    `Session ${treeId}: ${counts.filter(Boolean).join('; ')}`,
  ];
}
