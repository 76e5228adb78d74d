import type { ReactNode, Ref } from 'react';
import {
  TextArea as AriaTextArea,
  TextField as AriaTextField,
  type TextFieldProps as AriaTextFieldProps,
  FieldError,
  Input,
  Label,
  Text,
} from 'react-aria-components';
import { classes } from './classes.ts';
import styles from './field.module.css';

interface FrameProps extends Omit<AriaTextFieldProps, 'className' | 'children'> {
  label: string;
  /** Keeps the label for screen readers only. */
  hideLabel?: boolean;
  description?: ReactNode;
  error?: string;
  className?: string;
}

interface TextProps<Element> extends FrameProps {
  placeholder?: string;
  mono?: boolean;
  inputRef?: Ref<Element>;
}

function Frame({
  label,
  hideLabel,
  description,
  error,
  className,
  children,
  ...props
}: FrameProps & { children: ReactNode }): ReactNode {
  return (
    <AriaTextField
      validationBehavior="aria"
      {...props}
      aria-label={hideLabel ? label : undefined}
      isInvalid={Boolean(error)}
      className={classes(styles.field, className)}
    >
      {!hideLabel && <Label className={styles.label}>{label}</Label>}
      {children}
      {description && (
        <Text slot="description" className={styles.description}>
          {description}
        </Text>
      )}
      <FieldError className={styles.error}>{error}</FieldError>
    </AriaTextField>
  );
}

export function TextField({ placeholder, mono, inputRef, ...props }: TextProps<HTMLInputElement>): ReactNode {
  return (
    <Frame {...props}>
      <Input ref={inputRef} placeholder={placeholder} className={classes(styles.input, mono && styles.mono)} />
    </Frame>
  );
}

/** Grows with its text, from `rows` lines up. */
export function TextArea({
  placeholder,
  mono,
  inputRef,
  rows = 3,
  ...props
}: TextProps<HTMLTextAreaElement> & { rows?: number }): ReactNode {
  return (
    <Frame {...props}>
      <AriaTextArea
        ref={inputRef}
        placeholder={placeholder}
        className={classes(styles.input, styles.area, mono && styles.mono)}
        style={{ minHeight: `calc(${rows}lh + 12px)` }}
      />
    </Frame>
  );
}
