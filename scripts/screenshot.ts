// `npm run screenshot`: takes the README's picture in the real window.
import { copyFileSync } from 'node:fs';
import { run, script, tool } from './command.ts';

await script(async () => {
  run([...tool('tsx'), 'scripts/test.ts', 'window', 'e2e/accessibility.spec.ts'], {
    env: { ...process.env, SCREENSHOTS: '1' },
  });
  copyFileSync('screenshots/twenty-light.png', 'docs/screenshot.png');
});
