import { defineConfig } from '@playwright/test';

export default defineConfig({
  projects: [
    { name: 'window', testDir: 'e2e', testIgnore: '**/installed/**' },
    { name: 'installed', testDir: 'e2e/installed', timeout: 900_000 },
  ],
  // All windows share one display, and with it the focus that real key presses follow.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
