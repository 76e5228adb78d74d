import { Fault } from '#shared/errors.ts';
import { isActive } from '#shared/status.ts';
import { attempt } from './act.ts';
import { call } from './bridge.ts';
import { refresh } from './query.ts';
import { useSessions } from './sessions.ts';
import { openNewSession, useView } from './view.ts';

/** Adds the folder to the list and shows its composer. */
export async function openProject(path: string): Promise<void> {
  const project = await call('projects.open', { path });
  await refresh('projects.');
  openNewSession(project.path);
}

/** Lets the person choose a folder to open. */
export function pickProject(): Promise<boolean> {
  return attempt(async () => {
    const path = await call('desktop.pickFolder', { near: useView.getState().project });
    if (path !== undefined) await openProject(path);
  });
}

export async function closeProject(path: string): Promise<void> {
  if ([...useSessions.getState().byId.values()].some(({ project, status }) => project === path && isActive(status)))
    throw new Fault('Agents are at work in this project. Stop them before you close it.', 'usage');
  await call('projects.close', { path });
  const [next] = await call('projects.list', {});
  await refresh('projects.');
  if (useView.getState().project !== path) return;
  useView.setState({ project: next?.path });
  openNewSession();
}
