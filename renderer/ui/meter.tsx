import type { ReactNode } from 'react';
import styles from './meter.module.css';

const NEARLY_FULL = 0.9;

/** It warns when it is nearly full, unless it is `plain`. */
export function Meter({
  label,
  value,
  max,
  plain,
}: {
  label: string;
  value: number;
  max: number;
  plain?: boolean;
}): ReactNode {
  return (
    <meter
      className={styles.meter}
      aria-label={label}
      value={value}
      max={max}
      high={plain ? max : max * NEARLY_FULL}
      optimum={0}
    />
  );
}
