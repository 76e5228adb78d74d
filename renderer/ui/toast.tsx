import { Check, CircleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from 'react-aria-components';
import { Button } from './button.tsx';
import styles from './toast.module.css';

const SHOWN_MS = { neutral: 4000, danger: 12_000 };
type ToastTone = keyof typeof SHOWN_MS;

const queue = new ToastQueue<{ text: string; tone: ToastTone }>({ maxVisibleToasts: 3 });

export function toast(text: string, tone: ToastTone = 'neutral'): void {
  if (queue.visibleToasts.some(({ content }) => content.text === text)) return;
  queue.add({ text, tone }, { timeout: SHOWN_MS[tone] });
}

export function Toasts(): ReactNode {
  return (
    <ToastRegion queue={queue} className={styles.region}>
      {({ toast: shown }) => (
        <Toast toast={shown} className={styles.toast} data-tone={shown.content.tone}>
          {shown.content.tone === 'danger' ? <CircleAlert size={15} /> : <Check size={15} />}
          <ToastContent className={styles.text}>
            <Text slot="title">{shown.content.text}</Text>
          </ToastContent>
          <Button slot="close" variant="ghost" size="small" icon={X} />
        </Toast>
      )}
    </ToastRegion>
  );
}
