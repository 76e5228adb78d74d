import type { ReactNode } from 'react';
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components';
import type { Option } from './select.tsx';
import styles from './toggle.module.css';

interface SegmentedProps<Value extends string> {
  label: string;
  options: readonly Option<Value>[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
  isDisabled?: boolean;
}

/** One choice among a few, all in sight. To assistive technology it is a radio group. */
export function Segmented<Value extends string>({
  label,
  options,
  value,
  onChange,
  isDisabled,
}: SegmentedProps<Value>): ReactNode {
  return (
    <ToggleButtonGroup
      aria-label={label}
      className={styles.segments}
      selectionMode="single"
      disallowEmptySelection
      selectedKeys={[value]}
      isDisabled={isDisabled}
    >
      {options.map((option) => (
        <ToggleButton
          key={option.value}
          id={option.value}
          className={styles.segment}
          onPress={() => onChange(option.value)}
        >
          {option.label}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}
