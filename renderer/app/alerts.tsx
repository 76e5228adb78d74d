import { WifiOff } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useConnection } from '../browser/connection.ts';
import { onPush } from '../state/bridge.ts';
import { Banner } from '../ui/banner.tsx';
import styles from './layout.module.css';

const MAX_ALERTS = 3;

/** Faults outside any session, such as a full disk. Unlike a toast, each stays until it is dismissed. */
export function Alerts(): ReactNode {
  const [alerts, setAlerts] = useState<string[]>([]);
  useEffect(
    () => onPush('alert', ({ text }) => setAlerts((shown) => [...new Set([...shown, text])].slice(-MAX_ALERTS))),
    [],
  );
  const lost = useConnection(({ state }) => state === 'lost');
  return (
    <div className={styles.alerts}>
      {lost && (
        <Banner tone="danger" icon={WifiOff}>
          The connection is lost, so what you see may be out of date. Connecting again…
        </Banner>
      )}
      {alerts.map((text) => (
        <Banner key={text} tone="danger" onDismiss={() => setAlerts(alerts.filter((each) => each !== text))}>
          {text}
        </Banner>
      ))}
    </div>
  );
}
