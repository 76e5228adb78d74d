import type { MouseEvent } from 'react';

/** For `onClickCapture`. The next card slides under the pointer as one is answered, and a double click must not answer it too. */
export function dropSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}
