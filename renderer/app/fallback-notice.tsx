import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';

/** Says, until it is dismissed for this start, that the app runs on somebody else's old Electron. */
export function FallbackNotice(): ReactNode {
  const version = useCall('desktop.opening', {}).data?.fallbackElectron;
  const [dismissed, setDismissed] = useState(() => sessionStorage.getItem('coppice.fallback') !== null);
  if (!version || dismissed) return null;
  const dismiss = (): void => {
    sessionStorage.setItem('coppice.fallback', '');
    setDismissed(true);
  };
  return (
    <Banner icon={TriangleAlert} onDismiss={dismiss}>
      This is a third party’s copy of Electron {version}, without security fixes. For the official one, start with{' '}
      <code>COPPICE_ELECTRON=official</code> where GitHub or <code>ELECTRON_MIRROR</code> can be reached.
    </Banner>
  );
}
