import type { MouseEvent } from 'react';

/** For `onClickCapture`. The next card slides under the pointer as one is answered, and a double click must not answer it too. */
export function dropSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

const CONTROL = 'button, a, label, input, textarea, [role]';

/** The first click may open a dialog or take a banner away, and the second must not act on whatever is there by then. */
export function keepDoubleClicksTogether(): void {
  let first: Element | null = null;
  let strayed = false;
  const drop = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener(
    'mousedown',
    (event) => {
      const control = event.target instanceof Element ? event.target.closest(CONTROL) : null;
      if (event.detail < 2) first = control;
      strayed = control !== first;
      if (!strayed) return;
      // The press began with `pointerdown`, which does not count clicks.
      event.target?.dispatchEvent(new PointerEvent('pointercancel', { bubbles: true }));
      drop(event);
    },
    true,
  );
  window.addEventListener('click', (event) => strayed && event.detail > 1 && drop(event), true);
}
