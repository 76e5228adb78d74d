import type { ReactNode } from 'react';
import type { Slot } from '../feature.ts';
import { Boundary } from './boundary.tsx';

/** Draws features' contributions side by side. One that fails leaves the others standing. */
export function Slots<Props extends object>({ of, props }: { of: Slot<Props>[]; props: Props }): ReactNode {
  return of.map(({ id, component: Contribution }) => (
    <Boundary key={id} fallback={null}>
      <Contribution {...props} />
    </Boundary>
  ));
}
