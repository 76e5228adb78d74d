import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from 'react-aria-components';
import { Button } from './button.tsx';
import styles from './dialog.module.css';

interface DialogProps {
  title: string;
  onClose(): void;
  /** `full` has a fixed height and no padding, for content that lays itself out. */
  size?: 'small' | 'medium' | 'full';
  role?: 'dialog' | 'alertdialog';
  /** The buttons, the main one last. */
  footer?: ReactNode;
  children: ReactNode;
}

/** Whether a dialog waits for one of its buttons, so that going elsewhere would lose what it holds. */
export function awaitsChoice(): boolean {
  return document.querySelector('[data-choices]') !== null;
}

/** Open for as long as it is mounted. */
export function Dialog({ title, onClose, size = 'small', role, footer, children }: DialogProps): ReactNode {
  return (
    <ModalOverlay isOpen isDismissable onOpenChange={onClose} className={styles.backdrop}>
      <Modal className={styles.modal} data-size={size}>
        <AriaDialog className={styles.dialog} role={role}>
          <div className={styles.header}>
            <Heading slot="title" className="truncate">
              {title}
            </Heading>
            <Button variant="ghost" icon={X} aria-label="Close" className={styles.close} onPress={onClose} />
          </div>
          <div className={styles.body}>{children}</div>
          {footer && (
            <div className={styles.footer} data-choices>
              {footer}
            </div>
          )}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  );
}
