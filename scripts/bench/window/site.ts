import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findRuntime } from '../../../electron/cli/runtime.ts';
import type { Site } from './app.ts';
import { makeProject } from './homes.ts';
import { type Model, startModel } from './model.ts';

/** Calls `use` with a scratch project and a model, and clears both away. */
export async function onSite(use: (site: Site, model: Model) => Promise<void>): Promise<void> {
  const { executable } = await findRuntime(process.env);
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-bench-')));
  const model = await startModel();
  try {
    await use({ executable, root, project: makeProject(join(root, 'project')), modelUrl: model.url }, model);
  } finally {
    model.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
