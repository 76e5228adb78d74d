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
  const inFolder = store.all().filter((session) => session.project === project);
  const latest = inFolder.sort((a, b) => a.statusSince - b.statusSince).at(-1);
  if (!latest) throw new Fault(`There is no session in ${project} to continue.`, 'usage');
  return store.get(latest.treeId);
}

/** Sets the job going, and returns the id of its root. */
export async function startJob(engine: Engine, args: RunArgs): Promise<string> {
  if (args.demo) return (await engine.call('demo.start', {})).sessionId;
  const { model, prompt } = args;
  const project = realFolder(resolve(args.cwd ?? '.'));
  const resumes = args.continue || args.session;
  const root = resumes
    ? earlierRoot(engine, project, args.session)
    : await engine.call('sessions.create', { project, model });
  const sessionId = root.id;
  if (root.elsewhere) throw new Fault(`Another Coppice process is running session ${sessionId}.`);
  if (resumes && model) await engine.call('sessions.update', { sessionId, model });
  if (args.goal) await engine.call('goal.set', { sessionId, text: prompt, check: args.check });

  if (prompt.trim()) await engine.call('sessions.send', { sessionId, text: prompt });
  else if (isHalted(root.status)) await engine.call('sessions.retry', { sessionId });
  if (resumes) await engine.call('sessions.resume', { sessionId });
  return sessionId;
}
