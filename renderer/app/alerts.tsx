import { type ReactNode, useEffect, useState } from 'react';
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
  return (
    <div className={styles.alerts}>
      {alerts.map((text) => (
        <Banner key={text} tone="danger" onDismiss={() => setAlerts(alerts.filter((each) => each !== text))}>
          {text}
        </Banner>
      ))}
    </div>
  );
}
