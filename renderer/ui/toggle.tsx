import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { CheckboxButton, CheckboxField, SwitchButton, SwitchField } from 'react-aria-components';
import styles from './toggle.module.css';

interface ToggleProps {
  isSelected: boolean;
  onChange(isSelected: boolean): void;
  isDisabled?: boolean;
  /** Names a toggle that has no text. */
  'aria-label'?: string;
  children?: ReactNode;
}

export function Checkbox({ children, ...props }: ToggleProps): ReactNode {
  return (
    <CheckboxField {...props}>
      <CheckboxButton className={styles.toggle}>
        <span className={styles.box}>{props.isSelected && <Check size={11} />}</span>
        {children}
      </CheckboxButton>
    </CheckboxField>
  );
}

export function Switch({ children, ...props }: ToggleProps): ReactNode {
  return (
    <SwitchField {...props}>
      <SwitchButton className={styles.toggle}>
        <span className={styles.track} />
        {children}
      </SwitchButton>
    </SwitchField>
  );
}
