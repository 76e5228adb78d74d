import type { ReactNode } from 'react';
import { Popover as AriaPopover, type PopoverProps } from 'react-aria-components';
import { classes } from './classes.ts';
import styles from './popover.module.css';

export function Popover({ className, ...props }: Omit<PopoverProps, 'className'> & { className?: string }): ReactNode {
  return <AriaPopover offset={4} {...props} className={classes(styles.popover, className)} />;
}
