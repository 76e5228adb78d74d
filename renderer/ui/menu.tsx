import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  Menu as AriaMenu,
  MenuItem as AriaMenuItem,
  MenuTrigger,
  type PopoverProps,
  Separator,
} from 'react-aria-components';
import { Kbd } from './kbd.tsx';
import styles from './popover.module.css';
import { Popover } from './popover.tsx';

interface MenuProps {
  /** A `Button` or `IconButton`, which also names the menu. */
  trigger: ReactNode;
  placement?: PopoverProps['placement'];
  children: ReactNode;
}

export function Menu({ trigger, placement = 'bottom end', children }: MenuProps): ReactNode {
  return (
    <MenuTrigger>
      {trigger}
      <Popover placement={placement}>
        <AriaMenu className={styles.list}>{children}</AriaMenu>
      </Popover>
    </MenuTrigger>
  );
}

interface ContextMenuProps {
  label: string;
  /** Where it opens, in the window's coordinates. */
  at: { x: number; y: number };
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is mounted. */
export function ContextMenu({ label, at, onClose, children }: ContextMenuProps): ReactNode {
  return (
    <Popover
      isOpen
      aria-label={label}
      onOpenChange={onClose}
      triggerRef={{ current: document.body }}
      getTargetRect={() => new DOMRect(at.x, at.y)}
      placement="bottom start"
      style={{ minWidth: 200 }}
    >
      <AriaMenu className={styles.list} aria-label={label} autoFocus="first" onClose={onClose}>
        {children}
      </AriaMenu>
    </Popover>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  shortcut?: string;
  danger?: boolean;
  isDisabled?: boolean;
  onAction(): void;
  children: string;
}

export function MenuItem({ icon: Icon, shortcut, danger, children, ...props }: MenuItemProps): ReactNode {
  return (
    <AriaMenuItem {...props} className={styles.item} textValue={children} data-danger={danger || undefined}>
      {Icon && <Icon size={14} />}
      <span className={styles.label}>{children}</span>
      {shortcut && <Kbd shortcut={shortcut} />}
    </AriaMenuItem>
  );
}

export function MenuSeparator(): ReactNode {
  return <Separator className={styles.separator} />;
}
