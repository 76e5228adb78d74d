import type { Core } from '../../core.ts';
import { agentsOf } from '../../sessions/agent-catalogue.ts';
import { projectLane } from '../../sessions/lanes.ts';
import { resumeTree } from '../../sessions/recovery.ts';
import { createRoot, fork } from '../../sessions/roots.ts';
import type { Feature } from '../feature.ts';
import { broadcast, pause, remove, retry, send, update, withdraw, wrapUp } from './steering.ts';

export function sessionFeature(core: Core): Feature {
  core.config.onChange(() => {
    for (const project of new Set(core.sessions.active().map((session) => session.project))) {
      core.sessions.commons.pool.resize(projectLane(core.config, project));
    }
    core.publish({ type: 'stale', topic: 'pool' });
    core.publish({ type: 'stale', topic: 'agents' });
  });
  return {
    handlers: {
      'sessions.list': () => core.store.all(),
      'sessions.create': (options) => createRoot(core, options),
      'sessions.send': ({ sessionId, text, images }) => send(core, sessionId, text, images),
      'sessions.broadcast': ({ sessionId, text }) => broadcast(core, sessionId, text),
      'sessions.withdraw': ({ sessionId, messageId }) => withdraw(core, sessionId, messageId),
      'sessions.wrapUp': ({ sessionId }) => wrapUp(core, sessionId),
      'sessions.stop': ({ sessionId, subtree }) =>
        core.sessions.stop(sessionId, { subtree, cause: 'Stopped by the user.' }),
      'sessions.retry': ({ sessionId }) => retry(core, sessionId),
      'sessions.pause': ({ sessionId }) => pause(core, sessionId),
      'sessions.resume': ({ sessionId }) => resumeTree(core, core.store.get(sessionId).treeId),
      'sessions.update': (choices) => update(core, choices),
      'sessions.delete': ({ sessionId }) => remove(core, sessionId),
      'sessions.fork': ({ sessionId, index }) => fork(core, sessionId, index),
      'requests.answer': ({ requestIds, answer }) =>
        core.sessions.commons.requests.answer(requestIds, core.secrets.redactAll(answer)),
      'agents.list': async ({ project }) =>
        (await agentsOf(core, project)).map(({ name, description, runner }) => ({
          name,
          description,
          external: Boolean(runner),
        })),
      'pool.state': ({ project }) => {
        const { key, width } = projectLane(core.config, project);
        return { busy: core.sessions.commons.pool.busy(key), width };
      },
    },
  };
}
