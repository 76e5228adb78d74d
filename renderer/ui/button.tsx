import type { LucideIcon } from 'lucide-react';
import type { ReactNode, Ref } from 'react';
import { Button as AriaButton, type ButtonProps as AriaButtonProps } from 'react-aria-components';
import styles from './button.module.css';
import { classes } from './classes.ts';
import { Kbd } from './kbd.tsx';
import { Tooltip } from './tooltip.tsx';

export interface ButtonProps extends Omit<AriaButtonProps, 'className' | 'children'> {
  variant?: 'secondary' | 'primary' | 'ghost' | 'danger';
  size?: 'medium' | 'small';
  icon?: LucideIcon;
  /** Shown only; whoever owns the key handles it. */
  shortcut?: string;
  className?: string;
  children?: ReactNode;
  ref?: Ref<HTMLButtonElement>;
}

export function Button({
  variant = 'secondary',
  size = 'medium',
  icon: Icon,
  shortcut,
  className,
  children,
  ...props
}: ButtonProps): ReactNode {
  return (
    <AriaButton {...props} className={classes(styles.button, className)} data-variant={variant} data-size={size}>
      {Icon && <Icon size={size === 'small' ? 13 : 15} />}
      {children}
      {shortcut && <Kbd shortcut={shortcut} />}
    </AriaButton>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  /** The accessible name and the tooltip. */
  label: string;
}

export function IconButton({ label, shortcut, className, ...props }: IconButtonProps): ReactNode {
  return (
    <Tooltip text={label} shortcut={shortcut}>
      <Button variant="ghost" {...props} aria-label={label} className={classes(styles.square, className)} />
    </Tooltip>
  );
}
