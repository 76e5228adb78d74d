import { delimiter, join } from 'node:path';
import type { Host } from '../../base/host.ts';
import type { Config } from '../../config/config.ts';
import { createRoot } from '../../sessions/roots.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { ServingFeature } from '../feature.ts';
import { type SteeringDeps, send } from '../steering/steering.ts';

const MODEL = 'demo/scripted';

interface Deps extends SteeringDeps {
  host: Pick<Host, 'folders' | 'env' | 'answers'>;
  config: Config;
  programs: Programs;
}

export function demoFeature(deps: Deps): ServingFeature<'demo'> {
  const { host, config, models, programs } = deps;
  const folder = join(host.folders.data, 'demo');
  const bin = join(folder, 'bin');
  let git: Promise<boolean> | undefined;

  models.register({
    name: 'demo',
    model: 'scripted',
    fetch: async (_url, request) => {
      git ??= (await import('./scratch-copy.ts')).hasGit(programs, host.folders.data);
      return (await import('./endpoint.ts')).answer(request, {
        git: await git,
        attended: host.answers === 'everything',
      });
    },
  });

  async function start(): Promise<{ sessionId: string; project: string }> {
    const [{ withSample, writeNodeShim }, { OPENING }] = await Promise.all([
      import('./scratch-copy.ts'),
      import('./story.ts'),
    ]);
    await writeNodeShim(bin);
    const { id, project } = await withSample(programs, folder, (copy) => {
      config.update(copy, () => ({ trust: 'trusted' }));
      return createRoot(deps, { project: copy, title: 'Scripted demo', model: MODEL, mode: 'edits' });
    });
    await send(deps, id, OPENING);
    return { sessionId: id, project };
  }

  programs.addEnv(
    ({ model }): Record<string, string> =>
      model === MODEL ? { PATH: `${bin}${delimiter}${host.env.PATH ?? ''}` } : {},
  );
  return { handlers: { 'demo.start': start } };
}
