import type { Budget } from '#shared/settings.ts';
import { useCall } from '../state/query.ts';
import { useSessionValue } from '../state/sessions.ts';

/** The caps that hold for the tree: its own, or else the settings'. Undefined until they are known. */
export function useBudget(treeId: string): Budget | undefined {
  const root = useSessionValue(treeId, ({ project, budget }) => ({ project, budget }));
  const { data } = useCall('settings.get', root && { project: root.project });
  return root?.budget ?? data?.settings.budget;
}
