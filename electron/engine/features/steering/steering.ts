// What a person can do to a session that exists.
import type { Input } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import type { Image } from '#shared/messages.ts';
import type { Fact } from '#shared/session.ts';
import { isActive, isHalted } from '#shared/status.ts';
import { totalUsage } from '#shared/usage.ts';
import type { Core } from '../../core.ts';
import { agentOf } from '../../sessions/agent-catalogue.ts';
import { CARRY_ON, WRAP_UP } from '../../sessions/notices.ts';
import { resumeTree } from '../../sessions/recovery.ts';
import { titleFrom, UNTITLED } from '../../sessions/roots.ts';

export async function send(core: Core, sessionId: string, typed: string, images?: Image[]): Promise<void> {
  const { store, sessions, secrets } = core;
  if (!typed.trim() && !images?.length) throw new Fault('The message is empty.', 'usage');
  const target = store.get(sessionId);
  if (!(await agentOf(core, target)).runner) await core.models.check(target.project, target.model);
  const text = secrets.redact(typed);
  let expanded: string | undefined;
  for (const feature of core.features) expanded ??= await feature.expand?.(target, text);

  store.transact(() => {
    const session = store.get(sessionId);
    if (session.title === UNTITLED) store.set(sessionId, { key: 'title', value: titleFrom(text) });
    if (session.archived) store.set(sessionId, { key: 'archived', value: undefined });
    if (session.spawned) store.set(sessionId, { key: 'spawned', value: undefined });
    if (session.status.kind === 'interrupted') resumeTree(core, session.treeId);
    sessions.post(sessionId, { from: 'person', text, expanded: expanded && secrets.redact(expanded), images });
  });
}

export function broadcast({ store, sessions, secrets }: Core, sessionId: string, text: string): number {
  if (!text.trim()) throw new Fault('The message is empty.', 'usage');
  return store.transact(() => {
    const targets = store.subtree(sessionId).filter(({ id, status }) => id !== sessionId && isActive(status));
    for (const { id } of targets) sessions.post(id, { from: 'person', text: secrets.redact(text) });
    return targets.length;
  });
}

export function withdraw({ store }: Core, sessionId: string, messageId: string): Image[] | undefined {
  return store.transact(() => {
    const message = store.inbox.list(sessionId).find(({ id }) => id === messageId);
    if (message?.from !== 'person') return undefined;
    store.inbox.remove(sessionId, messageId);
    store.append(sessionId, { type: 'withdrawn', messageId });
    return message.images ?? [];
  });
}

/** Children that it waits for are told too, or it could not finish. An open goal is paused, or it would ask for more. */
export function wrapUp({ store, sessions }: Core, sessionId: string): void {
  const targets = store.subtree(sessionId).filter(({ status }) => isActive(status));
  if (targets.length === 0) throw new Fault('The session is not running.', 'usage');
  if (targets[0]?.elsewhere) throw new Fault('Another Coppice process is running this session.');
  store.transact(() => {
    for (const { id, goal } of targets) {
      if (goal?.state === 'open') store.set(id, { key: 'goal', value: { ...goal, state: 'paused' } });
      sessions.post(id, WRAP_UP);
    }
  });
}

export function retry(core: Core, sessionId: string): void {
  const { store, sessions } = core;
  const { status, treeId } = store.get(sessionId);
  if (status.kind === 'interrupted') {
    resumeTree(core, treeId);
  } else if (isHalted(status)) {
    store.transact(() => {
      sessions.post(sessionId, CARRY_ON);
      sessions.wake(sessionId);
    });
  } else {
    sessions.runOf(sessionId)?.nudge.emit();
  }
}

export function pause({ store, sessions }: Core, sessionId: string): void {
  const { treeId } = store.get(sessionId);
  if (!store.subtree(treeId).some(({ status }) => isActive(status)))
    throw new Fault('Nothing in this tree is running.', 'usage');
  sessions.commons.pauses.impose(treeId, { reason: 'person', cause: 'You paused this tree.' });
}

export async function update(core: Core, { sessionId, budget, ...choices }: Input<'sessions.update'>): Promise<void> {
  const { store, sessions } = core;
  const session = store.get(sessionId);
  const { title, archived, dismissed, verbosity, model, mode } = choices;
  const root = store.get(session.treeId);
  if (model && !(await agentOf(core, session)).runner) await core.models.check(session.project, model, root.budget);
  if (budget?.usd !== undefined && !(await agentOf(core, root)).runner)
    await core.models.check(root.project, root.model, budget);
  if (archived && store.subtree(sessionId).some(({ status }) => isActive(status))) {
    throw new Fault('Stop the session before archiving it, or its work would go on unseen.', 'usage');
  }
  const facts: Fact[] = [
    { key: 'title', value: title ?? session.title },
    { key: 'archived', value: archived },
    { key: 'dismissed', value: dismissed },
    { key: 'verbosity', value: verbosity ?? undefined },
    { key: 'model', value: model ?? undefined },
    { key: 'mode', value: mode ?? undefined },
  ];
  const given = new Set(Object.entries(choices).flatMap(([key, value]) => (value === undefined ? [] : [key])));
  store.transact(() => {
    store.set(sessionId, ...facts.filter(({ key }) => given.has(key)));
    if (budget === undefined) return;
    store.set(session.treeId, { key: 'budget', value: budget ?? undefined });
    const { pauses } = sessions.commons;
    if (pauses.of(session.treeId)?.reason === 'budget') pauses.lift(session.treeId);
  });
}

export async function remove(core: Core, sessionId: string): Promise<void> {
  const { store, features } = core;
  const eachSession = async (hook: 'beforeDelete' | 'onDelete'): Promise<void> => {
    for (const session of store.subtree(sessionId).reverse())
      for (const feature of features) await feature[hook]?.(session);
  };
  await eachSession('beforeDelete');
  await core.sessions.stop(sessionId, { subtree: true, cause: 'The user deleted this session.' });
  await eachSession('onDelete');
  store.transact(() => {
    const doomed = store.subtree(sessionId);
    if (doomed.some(({ status }) => isActive(status)))
      throw new Fault('The session was started again, so it was not deleted.');
    // What it spent stays spent, or deleting a child would refill the tree's budget.
    const { parentId } = store.get(sessionId);
    if (parentId) store.append(parentId, { type: 'usage', usage: totalUsage(doomed) });
    store.remove(sessionId);
  });
}
