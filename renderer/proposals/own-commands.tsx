import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Commands } from './commands.tsx';

/** They are in no settings file, so the fields of the settings page do not show them. */
export function OwnCommands({ project }: { project: string }): ReactNode {
  const own = useCall('settings.get', { project }).data?.own;
  if (!own?.checks && !own?.setup) return null;
  const forget = (
    <Button size="small" onPress={() => act('proposals.forget', { project })}>
      Forget these
    </Button>
  );
  return (
    <Banner icon={ListChecks} actions={forget}>
      You chose these for yourself in this project. They apply in place of those below.
      <Commands {...own} />
    </Banner>
  );
}
