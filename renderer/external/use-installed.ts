import type { Installed } from '#shared/api/external.ts';
import { useCall } from '../state/query.ts';
import { PROGRAMS } from './presets.ts';

/** Asked anew each time that it is shown, since the person may have installed something. */
export function useInstalled(): Installed | undefined {
  return useCall('external.installed', { names: PROGRAMS }, { staleTime: 0 }).data;
}
