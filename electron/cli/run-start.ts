import { resolve } from 'node:path';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isHalted } from '#shared/status.ts';
import type { Engine } from '../engine/engine.ts';
import { realFolder } from '../engine/sessions/roots.ts';
import type { RunArgs } from './args.ts';

function earlierRoot({ core: { store } }: Engine, project: string, sessionId?: string): Session {
  if (sessionId) {
    const session = store.get(sessionId);
    if (session.parentId) throw new Fault(`${sessionId} is a subagent. Its root is ${session.treeId}.`, 'usage');
    return session;
  }
  const inFolder = store.all().filter((session) => session.project === project && session.status.kind !== 'idle');
  const latest = inFolder.sort((a, b) => a.statusSince - b.statusSince).at(-1);
  if (!latest) throw new Fault(`There is no session in ${project} to continue.`, 'usage');
  return store.get(latest.treeId);
}

async function setGoing(engine: Engine, { id: sessionId, status }: Session, args: RunArgs): Promise<void> {
  const { prompt, check } = args;
  if (args.goal) await engine.call('goal.set', { sessionId, text: engine.core.secrets.redact(prompt), check });
  if (prompt.trim()) await engine.call('sessions.send', { sessionId, text: prompt });
  else if (isHalted(status)) await engine.call('sessions.retry', { sessionId });
}

async function startAnew(engine: Engine, project: string, args: RunArgs): Promise<string> {
  const root = await engine.call('sessions.create', { project, model: args.model });
  try {
    await setGoing(engine, root, args);
    return root.id;
  } catch (error) {
    await engine.call('sessions.delete', { sessionId: root.id });
    throw error;
  }
}

async function goOn(engine: Engine, root: Session, args: RunArgs): Promise<string> {
  const { id: sessionId, elsewhere } = root;
  if (elsewhere) throw new Fault(`Another Coppice process is running session ${sessionId}.`);
  if (args.model) await engine.call('sessions.update', { sessionId, model: args.model });
  await setGoing(engine, root, args);
  await engine.call('sessions.resume', { sessionId });
  return sessionId;
}

/** Sets the job going, and returns the id of its root. */
export async function startJob(engine: Engine, args: RunArgs, tell: (notice: string) => void): Promise<string> {
  if (args.demo) return (await engine.call('demo.start', {})).sessionId;
  const project = realFolder(resolve(args.cwd ?? '.'));
  const earlier = args.continue || args.session ? earlierRoot(engine, project, args.session) : undefined;
  // A setting that was skipped is often the reason that the start fails.
  for (const notice of engine.core.config.notices(earlier?.project ?? project)) tell(notice);
  return earlier ? goOn(engine, earlier, args) : startAnew(engine, project, args);
}
