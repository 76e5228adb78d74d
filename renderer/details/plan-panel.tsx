import type { ReactNode } from 'react';
import type { SessionProps } from '../feature.ts';
import { PlanView } from '../transcript/plan-view.tsx';
import { Column } from '../ui/page.tsx';

export function PlanPanel({ session: { id, plan } }: SessionProps): ReactNode {
  return <Column>{plan && <PlanView plan={plan} sessionId={id} />}</Column>;
}
