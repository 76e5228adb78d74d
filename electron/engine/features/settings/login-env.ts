import { setTimeout as sleep } from 'node:timers/promises';
import type { Publish } from '#shared/push.ts';
import type { Host } from '../../base/host.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { Feature } from '../feature.ts';

/** Most profiles answer sooner, and the window then opens with their providers in place. */
const START_WAIT_MS = 1000;
const NO_ANSWER =
  'Your login shell did not answer, so the keys, proxies and PATH that its profile sets are missing. Fix the profile, or start Coppice from a terminal.';

interface Deps {
  host: Pick<Host, 'fromDock'>;
  publish: Publish;
  secrets: Secrets;
  programs: Programs;
}

/** An app that was started from a dock takes on the login shell's variables. No run begins without them. */
export function loginEnvFeature({ host, publish, secrets, programs }: Deps): Feature {
  if (!host.fromDock) return {};
  const read = programs.readLoginShell().then((path) => {
    for (const topic of ['settings', 'settings.keys', 'models.list'] as const) publish({ type: 'stale', topic });
    return path.length > 0;
  });
  const started = Promise.race([read, sleep(START_WAIT_MS, undefined, { ref: false })]);
  let told = false;
  return {
    recover: async () => void (await started),
    ready: async () => void (await read),
    beforeRun: async (run) => {
      const answered = await read;
      secrets.learn(run.session.project);
      if (answered || told) return;
      told = true;
      run.record({ type: 'notice', level: 'warning', text: NO_ANSWER });
    },
  };
}
