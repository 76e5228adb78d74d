import { create } from 'zustand';
import { persist } from 'zustand/middleware';

export const THEMES = [
  { value: 'light dark', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

type Theme = (typeof THEMES)[number]['value'];

export const useTheme = create<{ theme: Theme }>()(
  persist(() => ({ theme: 'light dark' as Theme }), { name: 'coppice.theme' }),
);

/** Every colour is a `light-dark()`, so the page's scheme is the whole theme. */
export function followTheme(): void {
  const apply = (): void => document.documentElement.style.setProperty('color-scheme', useTheme.getState().theme);
  apply();
  useTheme.subscribe(apply);
}
