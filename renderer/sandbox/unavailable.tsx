import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';

/** Why the sandbox does not work here, and how to get it. */
export function useSandboxProblem(): string | undefined {
  return useCall('sandbox.problem', {}).data ?? undefined;
}

/** Shows until the sandbox works or the person has settled on another mode. */
export function UnavailableBanner({ project }: { project: string }): ReactNode {
  const problem = useSandboxProblem();
  const wanted = useCall('settings.get', { project }).data?.settings.permissions.mode === 'sandbox';
  if (!problem || !wanted) return null;
  const keepEdits = (): unknown => act('settings.set', { path: ['permissions', 'mode'], value: 'edits' });
  return (
    <Banner
      icon={ShieldAlert}
      actions={
        <Button size="small" onPress={keepEdits}>
          Keep asking
        </Button>
      }
    >
      Commands ask for your approval, since they cannot be confined here. {problem}
    </Banner>
  );
}
