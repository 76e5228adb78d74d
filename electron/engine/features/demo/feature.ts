import { delimiter, join } from 'node:path';
import type { Core } from '../../core.ts';
import { createRoot } from '../../sessions/roots.ts';
import type { ServingFeature } from '../feature.ts';
import { send } from '../steering/steering.ts';

const MODEL = 'demo/scripted';

export function demoFeature(core: Core): ServingFeature<'demo'> {
  const folder = join(core.host.folders.data, 'demo');
  const programs = join(folder, 'bin');
  let git: Promise<boolean> | undefined;

  core.models.register({
    name: 'demo',
    model: 'scripted',
    fetch: async (_url, request) => {
      git ??= (await import('./scratch-copy.ts')).hasGit(core);
      return (await import('./endpoint.ts')).answer(request, {
        git: await git,
        attended: core.host.answers === 'everything',
      });
    },
  });

  async function start(): Promise<{ sessionId: string; project: string }> {
    const [{ withSample, writeNodeShim }, { OPENING }] = await Promise.all([
      import('./scratch-copy.ts'),
      import('./story.ts'),
    ]);
    await writeNodeShim(programs);
    const { id, project } = await withSample(core, folder, (copy) => {
      core.config.update(copy, () => ({ trust: 'trusted' }));
      return createRoot(core, { project: copy, title: 'Scripted demo', model: MODEL, mode: 'edits' });
    });
    await send(core, id, OPENING);
    return { sessionId: id, project };
  }

  core.programs.addEnv(
    ({ model }): Record<string, string> =>
      model === MODEL ? { PATH: `${programs}${delimiter}${core.host.env.PATH ?? ''}` } : {},
  );
  return { handlers: { 'demo.start': start } };
}
