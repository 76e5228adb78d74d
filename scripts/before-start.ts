import { hasDisplay } from '../electron/cli/open-window.ts';
import { isHeadless } from '../electron/cli/window-args.ts';
import { BUILD, run, script } from './command.ts';
import { needSystemPackages, WINDOW_PACKAGES } from './system.ts';

await script(async () => {
  if (isHeadless(process.argv.slice(2)) || !hasDisplay(process.env)) return run([...BUILD, 'node']);
  needSystemPackages(WINDOW_PACKAGES);
  run(BUILD);
});
