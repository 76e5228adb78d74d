import { expect, type Page } from '@playwright/test';

const rows = (page: Page) => page.getByRole('tree', { name: 'Sessions' }).getByRole('treeitem');

export const row = (page: Page, title: string) => rows(page).filter({ hasText: title });

/** The tree's rows whose session is in the state with this word. */
export const rowsIn = (page: Page, state: string) =>
  page.getByRole('tree', { name: 'Sessions' }).getByRole('treeitem', { name: new RegExp(`^${state} `) });

/** Runs a command from the palette, by keyboard. */
export async function runCommand(page: Page, title: string) {
  // A form that has been submitted keeps shortcuts off until it has closed.
  await expect(page.locator('[data-choices]')).toBeHidden();
  await page.keyboard.press('ControlOrMeta+K');
  const palette = page.getByRole('dialog', { name: 'Commands' });
  await expect(palette.getByRole('combobox')).toBeFocused();
  await page.keyboard.type(title);
  await expect(palette.getByRole('option', { selected: true })).toContainText(title);
  await page.keyboard.press('Enter');
  await expect(palette).toBeHidden();
}
