// What a person can do to a session that exists.

import type { Input } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import { spendingsOf } from '#shared/events.ts';
import type { Image } from '#shared/messages.ts';
import type { Fact, Session } from '#shared/session.ts';
import { isActive, isHalted } from '#shared/status.ts';
import { totalUsage } from '#shared/usage.ts';
import { fitImage } from '../../base/images.ts';
import type { Secrets } from '../../base/secrets.ts';
import { CARRY_ON, WRAP_UP } from '../../sessions/notices.ts';
import type { Pauses } from '../../sessions/pauses.ts';
import { type RootDeps, titleFrom, UNTITLED } from '../../sessions/roots.ts';
import type { Sessions } from '../../sessions/sessions.ts';

export interface SteeringDeps extends RootDeps {
  secrets: Secrets;
  pauses: Pauses;
  sessions: Sessions;
}

export async function send(deps: SteeringDeps, sessionId: string, typed: string, attached?: Image[]): Promise<void> {
  const { store, sessions, secrets } = deps;
  if (!typed.trim() && !attached?.length) throw new Fault('The message is empty.', 'usage');
  const target = store.get(sessionId);
  if (target.external?.nested)
    throw new Fault(`Only ${target.agent} can speak to its own subagent. Write to its parent instead.`, 'usage');
  if (!(await deps.agents.of(target)).runner) await deps.models.checkSession(target);
  const fitted = attached && (await Promise.all(attached.map((image, at) => fitImage(image, `Image ${at + 1}`))));
  const images = fitted?.map(({ image }) => image);
  secrets.learn(target.project);
  const text = secrets.redact(typed);
  const [expanded] = await deps.hooks.before((feature) => feature.expand?.(target, text));

  store.transact(() => {
    const session = store.get(sessionId);
    if (session.title === UNTITLED) store.set(sessionId, { key: 'title', value: titleFrom(text) });
    if (session.archived) store.set(sessionId, { key: 'archived', value: undefined });
    if (session.spawned) store.set(sessionId, { key: 'spawned', value: undefined });
    if (session.status.kind === 'interrupted') sessions.resume(session.treeId);
    sessions.post(sessionId, { from: 'person', text, expanded: expanded && secrets.redact(expanded), images });
  });
}

export function broadcast({ store, sessions, secrets }: SteeringDeps, sessionId: string, text: string): number {
  if (!text.trim()) throw new Fault('The message is empty.', 'usage');
  return store.transact(() => {
    const targets = store
      .subtree(sessionId)
      .filter(({ id, status, external }) => id !== sessionId && isActive(status) && !external?.nested);
    for (const { id } of targets) sessions.post(id, { from: 'person', text: secrets.redact(text) });
    return targets.length;
  });
}

export function withdraw({ store }: SteeringDeps, sessionId: string, messageId: string): Image[] | undefined {
  return store.transact(() => {
    const message = store.inbox.list(sessionId).find(({ id }) => id === messageId);
    if (message?.from !== 'person') return undefined;
    store.inbox.remove(sessionId, messageId);
    store.append(sessionId, { type: 'withdrawn', messageId });
    return message.images ?? [];
  });
}

/** Children that it waits for are told too, or it could not finish.  */
export function wrapUp({ store, sessions, hooks }: SteeringDeps, sessionId: string): void {
  const subtree = store.subtree(sessionId);
  if (!subtree.some(({ status }) => isActive(status))) throw new Fault('The session is not running.', 'usage');
  const targets = subtree.filter(
    ({ status, wrappingUp }) => !wrappingUp && (isActive(status) || status.kind === 'interrupted'),
  );
  if (subtree[0]?.elsewhere) throw new Fault('Another Coppice process is running this session.');
  store.transact(() => {
    for (const session of targets) {
      store.set(session.id, { key: 'wrappingUp', value: true });
      hooks.now((feature) => feature.onWrapUp?.(session));
      sessions.post(session.id, WRAP_UP);
    }
  });
}

export function retry(deps: SteeringDeps, sessionId: string): void {
  const { store, sessions } = deps;
  const { status, treeId } = store.get(sessionId);
  if (status.kind === 'interrupted') {
    sessions.resume(treeId);
  } else if (isHalted(status)) {
    store.transact(() => {
      sessions.post(sessionId, CARRY_ON);
      sessions.wake(sessionId);
    });
  } else {
    sessions.runOf(sessionId)?.nudge.emit();
  }
}

export function pause({ store, pauses }: SteeringDeps, sessionId: string): void {
  const { treeId } = store.get(sessionId);
  if (!store.subtree(treeId).some(({ status }) => isActive(status)))
    throw new Fault('Nothing in this tree is running.', 'usage');
  pauses.impose(treeId, { reason: 'person', cause: 'You paused this tree.' });
}

export async function update(
  deps: SteeringDeps,
  { sessionId, budget, ...choices }: Input<'sessions.update'>,
): Promise<void> {
  const { store, pauses } = deps;
  const session = store.get(sessionId);
  const { title, archived, dismissed, verbosity, model, effort, mode } = choices;
  const root = store.get(session.treeId);
  const choosesModel = model !== undefined && !(await deps.agents.of(session)).runner;
  const provider = choosesModel && (await deps.models.checkChoice(session, model ?? undefined, root.budget));
  if (budget?.usd !== undefined && !(await deps.agents.of(root)).runner)
    await deps.models.check(root.project, root.model, budget);
  if (archived && store.subtree(sessionId).some(({ status }) => isActive(status))) {
    throw new Fault('Stop the session before archiving it, or its work would go on unseen.', 'usage');
  }
  const facts: Fact[] = [
    { key: 'title', value: title ?? session.title },
    { key: 'archived', value: archived },
    { key: 'dismissed', value: dismissed },
    { key: 'verbosity', value: verbosity ?? undefined },
    { key: 'model', value: model ?? undefined },
    { key: 'effort', value: effort ?? undefined },
    { key: 'mode', value: mode ?? undefined },
  ];
  const given = new Set(Object.entries(choices).flatMap(([key, value]) => (value === undefined ? [] : [key])));
  store.transact(() => {
    store.set(sessionId, ...facts.filter(({ key }) => given.has(key)));
    if (provider && provider !== session.provider) store.set(sessionId, { key: 'provider', value: provider });
    if (budget === undefined) return;
    store.set(session.treeId, { key: 'budget', value: budget ?? undefined });

    if (pauses.of(session.treeId)?.reason === 'budget') pauses.lift(session.treeId);
  });
}

export async function remove(deps: SteeringDeps, sessionId: string): Promise<void> {
  const { store, hooks } = deps;
  const childrenFirst = (): Session[] => store.subtree(sessionId).reverse();
  for (const session of childrenFirst()) await hooks.before((feature) => feature.beforeDelete?.(session));
  await deps.sessions.stop(sessionId, { subtree: true, cause: 'The user deleted this session.' });
  for (const session of childrenFirst()) await hooks.before((feature) => feature.onDelete?.(session));
  store.transact(() => {
    const doomed = store.subtree(sessionId);
    if (doomed.some(({ status }) => isActive(status)))
      throw new Fault('The session was started again, so it was not deleted.');
    // What it spent stays spent, or deleting a child would refill the tree's budget.
    const { parentId } = store.get(sessionId);
    if (parentId) {
      const carried = doomed.flatMap(({ id }) => store.events(id, 'usage').flatMap(spendingsOf));
      store.append(parentId, { type: 'usage', usage: totalUsage(doomed), carried });
    }
    store.remove(sessionId);
  });
}
