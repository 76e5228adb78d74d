import { useEffect, useState } from 'react';
import { attempt } from '../state/act.ts';
import { call, onPush } from '../state/bridge.ts';
import { openNewSession, openSession, useView } from '../state/view.ts';

/** Goes where the command line or a notification points. */
function goTo({ project, sessionId }: { project?: string; sessionId?: string }): void {
  if (project !== undefined) openNewSession(project);
  if (sessionId !== undefined) openSession(sessionId);
}

async function open(): Promise<void> {
  const target = await call('desktop.opening', {});
  // A quick hand has opened Settings or the palette by now.
  const { overlay } = useView.getState();
  goTo(target);
  useView.setState({ overlay });
  if (useView.getState().project !== undefined) return;
  const projects = await call('projects.list', {});
  useView.setState({ project: projects.at(-1)?.path });
}

/** Whether the window knows yet what to show first. */
export function useOpening(): boolean {
  const [opened, setOpened] = useState(false);
  useEffect(() => {
    void attempt(open).then(() => setOpened(true));
    return onPush('open', goTo);
  }, []);
  return opened;
}
