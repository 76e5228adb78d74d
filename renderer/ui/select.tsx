import { Check, ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { Select as AriaSelect, Label, ListBox, ListBoxItem, SelectValue, Text } from 'react-aria-components';
import { Button, type ButtonProps } from './button.tsx';
import { classes } from './classes.ts';
import styles from './field.module.css';
import list from './popover.module.css';
import { Popover } from './popover.tsx';

export interface Option<Value extends string> {
  value: Value;
  label: string;
  description?: string;
}

interface SelectProps<Value extends string>
  extends Pick<ButtonProps, 'variant' | 'size' | 'icon' | 'isDisabled' | 'className'> {
  label: string;
  hideLabel?: boolean;
  /** Puts the label in the button, for a value such as "Low" that says nothing by itself. */
  inlineLabel?: boolean;
  placeholder?: string;
  options: readonly Option<Value>[];
  value: Value | undefined;
  onChange(value: NoInfer<Value>): void;
}

export function Select<Value extends string>({
  label,
  inlineLabel,
  hideLabel = inlineLabel,
  placeholder,
  options,
  value,
  onChange,
  isDisabled,
  className,
  ...look
}: SelectProps<Value>): ReactNode {
  return (
    <AriaSelect
      aria-label={hideLabel ? label : undefined}
      className={classes(styles.field, className)}
      placeholder={placeholder}
      isDisabled={isDisabled}
      value={value ?? null}
      onChange={(key) => {
        const chosen = options.find((option) => option.value === key);
        if (chosen) onChange(chosen.value);
      }}
    >
      {!hideLabel && <Label className={styles.label}>{label}</Label>}
      <Button {...look} className={styles.trigger}>
        {inlineLabel && (
          <span aria-hidden className={styles.inlineLabel}>
            {label}:
          </span>
        )}
        <SelectValue className={classes('truncate', styles.value)}>
          {({ selectedText, defaultChildren }) => selectedText || defaultChildren}
        </SelectValue>
        <ChevronDown size={13} />
      </Button>
      <Popover placement="bottom start">
        <ListBox className={list.list}>
          {options.map((option) => (
            <ListBoxItem key={option.value} id={option.value} textValue={option.label} className={list.item}>
              <span className={list.label}>
                <Text slot="label">{option.label}</Text>
                {option.description && (
                  <Text slot="description" className={list.description}>
                    {option.description}
                  </Text>
                )}
              </span>
              <Check size={14} visibility={option.value === value ? 'visible' : 'hidden'} />
            </ListBoxItem>
          ))}
        </ListBox>
      </Popover>
    </AriaSelect>
  );
}
