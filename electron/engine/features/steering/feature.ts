import type { Publish } from '#shared/push.ts';
import type { Host } from '../../base/host.ts';
import type { Config } from '../../config/config.ts';
import { modeOf } from '../../sessions/mode.ts';
import type { Pool } from '../../sessions/pool.ts';
import { projectLane } from '../../sessions/pool.ts';
import type { Requests } from '../../sessions/requests.ts';
import { createRoot, fork } from '../../sessions/roots.ts';
import type { ServingFeature } from '../feature.ts';
import { settled } from './settled.ts';
import { broadcast, pause, remove, retry, type SteeringDeps, send, update, withdraw, wrapUp } from './steering.ts';

interface Deps extends SteeringDeps {
  host: Pick<Host, 'env' | 'mode'>;
  publish: Publish;
  config: Config;
  pool: Pool;
  requests: Requests;
}

export function steeringFeature(deps: Deps): ServingFeature<'sessions' | 'requests' | 'agents' | 'pool'> {
  const { publish, secrets, store, config, agents, pool, requests, sessions } = deps;
  config.onChange(() => {
    for (const project of new Set(sessions.active().map((session) => session.project))) {
      pool.resize(projectLane(config, project));
    }
    publish({ type: 'stale', topic: 'pool' });
    publish({ type: 'stale', topic: 'agents' });
  });
  return {
    handlers: {
      'sessions.list': () => store.all(),
      'sessions.tree': ({ sessionId }) => (store.find(sessionId) ? store.subtree(sessionId) : []),
      'sessions.mode': ({ sessionId }) => modeOf(deps, store.get(sessionId)),
      'sessions.settled': ({ sessionId }) => settled(deps, sessionId),
      'sessions.create': (options) => createRoot(deps, options),
      'sessions.send': ({ sessionId, text, images }) => send(deps, sessionId, text, images),
      'sessions.broadcast': ({ sessionId, text }) => broadcast(deps, sessionId, text),
      'sessions.withdraw': ({ sessionId, messageId }) => withdraw(deps, sessionId, messageId),
      'sessions.wrapUp': ({ sessionId }) => wrapUp(deps, sessionId),
      'sessions.stop': ({ sessionId, subtree }) => sessions.stop(sessionId, { subtree, cause: 'Stopped by the user.' }),
      'sessions.interrupt': ({ sessionId }) =>
        sessions.stop(sessionId, { subtree: true, cause: 'Interrupted.', as: 'interrupted' }),
      'sessions.retry': ({ sessionId }) => retry(deps, sessionId),
      'sessions.pause': ({ sessionId }) => pause(deps, sessionId),
      'sessions.resume': ({ sessionId }) => sessions.resume(store.get(sessionId).treeId),
      'sessions.update': (choices) => update(deps, choices),
      'sessions.delete': ({ sessionId }) => remove(deps, sessionId),
      'sessions.fork': ({ sessionId, index }) => fork(deps, sessionId, index),
      'requests.answer': ({ requestIds, answer }) => requests.answer(requestIds, secrets.redactAll(answer)),
      'agents.list': async ({ project }) =>
        (await agents.list(project)).map(({ name, description, runner }) => ({
          name,
          description,
          external: Boolean(runner),
          builtIn: agents.isBuiltIn(name),
        })),
      'pool.state': ({ project }) => {
        const { key, width } = projectLane(config, project);
        return { busy: pool.busy(key), width };
      },
    },
  };
}
