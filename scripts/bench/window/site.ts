import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { findRuntime } from '../../../electron/cli/runtime.ts';
import { BUILD, run, tool } from '../../command.ts';
import { needSystemPackages, onOwnDisplay, WINDOW_TEST_PACKAGES } from '../../system.ts';
import type { Site } from './app.ts';
import { makeProject } from './homes.ts';
import { type Model, startModel } from './model.ts';

/** Builds the app, starts the running script again on a display of its own, and there calls `use`. */
export async function onSite(use: (site: Site, model: Model) => Promise<void>): Promise<void> {
  const executable = process.env.COPPICE_BENCH_ELECTRON;
  if (!executable) {
    if (process.platform !== 'linux') throw new Fault('The benchmarks read /proc, so they need Linux.');
    needSystemPackages(WINDOW_TEST_PACKAGES);
    run(BUILD);
    const env = { ...process.env, COPPICE_BENCH_ELECTRON: (await findRuntime(process.env)).executable };
    return run(onOwnDisplay([...tool('tsx'), ...process.argv.slice(1)]), { env });
  }
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-bench-')));
  const model = await startModel();
  try {
    await use({ executable, root, project: makeProject(join(root, 'project')), modelUrl: model.url }, model);
  } finally {
    model.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
