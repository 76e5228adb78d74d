import type { ReactNode } from 'react';
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components';
import { NO_USAGE, type Usage } from '#shared/usage.ts';
import { Tooltip } from '../ui/tooltip.tsx';
import { formatDay, type Measure } from './measures.ts';
import styles from './usage.module.css';

interface Props {
  days: string[];
  totals: Map<string, Usage>;
  measure: Measure;
  chosen: string | undefined;
  onChoose(day: string | undefined): void;
}

export function DayChart({ days, totals, measure, chosen, onChoose }: Props): ReactNode {
  const most = Math.max(0, ...[...totals.values()].map(measure.of));
  return (
    <figure className={styles.chart}>
      <span className={styles.axis}>{measure.scale(most)}</span>
      <ToggleButtonGroup aria-label="Days" className={styles.days} selectedKeys={chosen ? [chosen] : []}>
        {days.map((day) => {
          const usage = totals.get(day) ?? NO_USAGE;
          const label = `${formatDay(day)}: ${measure.format(usage)}`;
          const share = measure.of(usage) / most;
          return (
            <Tooltip key={day} text={label}>
              <ToggleButton
                id={day}
                aria-label={label}
                className={styles.day}
                onPress={() => onChoose(day === chosen ? undefined : day)}
              >
                {share > 0 && <span style={{ height: `${share * 100}%` }} />}
              </ToggleButton>
            </Tooltip>
          );
        })}
      </ToggleButtonGroup>
      <figcaption className={styles.axis}>
        <span>{formatDay(days[0] ?? '')}</span>
        <span>Today</span>
      </figcaption>
    </figure>
  );
}
