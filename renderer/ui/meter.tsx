import type { ReactNode } from 'react';
import styles from './meter.module.css';

const NEARLY_FULL = 0.9;

export function Meter({ label, value, max }: { label: string; value: number; max: number }): ReactNode {
  return (
    <meter className={styles.meter} aria-label={label} value={value} max={max} high={max * NEARLY_FULL} optimum={0} />
  );
}
