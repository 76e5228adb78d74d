import { useCall } from '../state/query.ts';
import { useSessionValue } from '../state/sessions.ts';

/** Whether an external agent runs the session. One that failed to start has no link yet, so the list is asked too. */
export function useIsExternal(sessionId: string): boolean {
  const session = useSessionValue(sessionId, ({ project, agent, external }) => ({ project, agent, external }));
  const agents = useCall('agents.list', session && { project: session.project }).data;
  return session?.external !== undefined || Boolean(agents?.find(({ name }) => name === session?.agent)?.external);
}
