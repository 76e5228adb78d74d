import type { ReactNode } from 'react';
import { contributions } from '../feature.ts';
import { Confirmations } from '../ui/confirm.tsx';
import { Toasts } from '../ui/toast.tsx';

export function App(): ReactNode {
  return (
    <>
      {contributions('overlays').map(({ id, component: Overlay }) => (
        <Overlay key={id} />
      ))}
      <Confirmations />
      <Toasts />
    </>
  );
}
