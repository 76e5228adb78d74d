import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionProps } from '../feature.ts';
import { runChecks } from '../review/actions.ts';
import { useSubtree } from '../state/sessions.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';

/** No agent is asked to fix a failure of the environment, so the person must see it from any session above. */
export function EnvironmentBanner({ session }: SessionProps): ReactNode {
  const stuck = useSubtree(session.id).filter(({ checks }) => checks?.failure?.environment && !checks.stale);
  const failure = stuck[0]?.checks?.failure;
  if (!failure || session.elsewhere) return null;
  const action = (
    <Button size="small" onPress={() => Promise.all(stuck.map(runChecks))}>
      Run checks again
    </Button>
  );
  return (
    <Banner tone="danger" icon={Wrench} actions={action}>
      <code>{failure.command}</code> needs something from you. {failure.environment}
    </Banner>
  );
}
