import { openPage } from '../state/view.ts';

export const LIST_ID = 'needs';

export function cards(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(`#${LIST_ID} > article`)];
}

/** The position of the card that holds the focus, or -1. */
export function focusedCard(): number {
  return cards().findIndex((card) => card.contains(document.activeElement));
}

/** Moves the focus by `step` cards, going round at the ends. */
export function moveFocus(step: 1 | -1): void {
  const all = cards();
  all.at(Math.max(-1, focusedCard() + step) % all.length)?.focus();
}

export function goToNextNeed(): void {
  openPage('inbox');
  requestAnimationFrame(() => moveFocus(1));
}
