import { useSyncExternalStore } from 'react';

/** No Electron has given the page its bridge. */
export const IN_BROWSER = location.protocol.startsWith('http');

/** The style sheets use the same width. */
const PHONE = matchMedia('(width < 640px)');

function onResize(listener: () => void): () => void {
  PHONE.addEventListener('change', listener);
  return () => PHONE.removeEventListener('change', listener);
}

export function usePhone(): boolean {
  return useSyncExternalStore(onResize, () => PHONE.matches);
}

/** The keyboard is on the screen, where Enter has no Shift and a focused field hides half the page. */
export function isTouchOnly(): boolean {
  return matchMedia('(hover: none) and (pointer: coarse)').matches;
}
