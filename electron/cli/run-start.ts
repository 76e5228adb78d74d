import { resolve } from 'node:path';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isHalted } from '#shared/status.ts';
import { realFolder } from '../engine/base/paths.ts';
import type { Secrets } from '../engine/base/secrets.ts';
import type { Engine } from '../engine/engine.ts';
import type { RunArgs } from './args.ts';

interface Deps {
  call: Engine['call'];
  secrets: Secrets;
  tell(notice: string): void;
}

async function sessionOf({ call }: Deps, sessionId: string): Promise<Session> {
  const [session] = await call('sessions.tree', { sessionId });
  if (!session) throw new Fault(`There is no session ${sessionId}.`, 'usage');
  return session;
}

async function earlierRoot(deps: Deps, project: string, sessionId?: string): Promise<Session> {
  if (sessionId) {
    const session = await sessionOf(deps, sessionId);
    if (session.parentId) throw new Fault(`${sessionId} is a subagent. Its root is ${session.treeId}.`, 'usage');
    return session;
  }
  const all = await deps.call('sessions.list', {});
  const inFolder = all.filter((session) => session.project === project && session.status.kind !== 'idle');
  const latest = inFolder.sort((a, b) => a.statusSince - b.statusSince).at(-1);
  if (!latest) throw new Fault(`There is no session in ${project} to continue.`, 'usage');
  return sessionOf(deps, latest.treeId);
}

async function sendWork(deps: Deps, { id: sessionId, status }: Session, args: RunArgs): Promise<void> {
  const { prompt, check } = args;
  if (args.goal) await deps.call('goal.set', { sessionId, text: deps.secrets.redact(prompt), check });
  if (prompt.trim()) await deps.call('sessions.send', { sessionId, text: prompt });
  else if (isHalted(status)) await deps.call('sessions.retry', { sessionId });
}

async function startNew(deps: Deps, project: string, args: RunArgs): Promise<string> {
  const { agent, model, effort } = args;
  const root = await deps.call('sessions.create', { project, agent, model, effort });
  try {
    await sendWork(deps, root, args);
    return root.id;
  } catch (error) {
    await deps.call('sessions.delete', { sessionId: root.id });
    throw error;
  }
}

async function resume(deps: Deps, root: Session, args: RunArgs): Promise<string> {
  const { id: sessionId, elsewhere } = root;
  if (elsewhere) throw new Fault(`Another Coppice process is running session ${sessionId}.`);
  const { model, effort } = args;
  if (model || effort) await deps.call('sessions.update', { sessionId, model, effort });
  await sendWork(deps, root, args);
  await deps.call('sessions.resume', { sessionId });
  return sessionId;
}

/** Starts the job, and returns the id of its root. */
export async function startJob(deps: Deps, args: RunArgs): Promise<string> {
  if (args.demo) return (await deps.call('demo.start', {})).sessionId;
  const project = realFolder(resolve(args.cwd ?? '.'));
  const earlier = args.continue || args.session ? await earlierRoot(deps, project, args.session) : undefined;
  // A setting that was skipped is often the reason that the start fails.
  for (const notice of await deps.call('settings.notices', { project: earlier?.project ?? project })) deps.tell(notice);
  return earlier ? resume(deps, earlier, args) : startNew(deps, project, args);
}
