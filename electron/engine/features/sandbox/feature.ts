import { rm } from 'node:fs/promises';
import { rethrowBug } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { runToEnd } from '../../base/start-program.ts';
import { type Access, type Call, Denial } from '../../calls/tool.ts';
import { chosenMode } from '../../sessions/mode.ts';
import { sandboxProblem } from '../../workspace/sandbox/support.ts';
import type { ServingFeature } from '../feature.ts';
import { SANDBOX_PROMPT } from './prompts.ts';
import type { SandboxDeps, Sandboxes } from './sandboxes.ts';
import { sandboxFolder } from './session-layout.ts';

type Deps = Pick<SandboxDeps, 'store' | 'config'> & { host: Pick<Host, 'answers' | 'env' | 'folders' | 'mode'> };

function filesOf(call: Call, access: Access[]): string {
  return access
    .map((one) => (one.kind === 'read' || one.kind === 'write' ? call.locate(one.path).real : ''))
    .join('\0');
}

export function sandboxFeature(deps: Deps, sandboxes: Sandboxes): ServingFeature<'sandbox'> {
  const { host } = deps;
  const judged = new WeakMap<Access[], string>();
  return {
    handlers: {
      'sandbox.problem': async () => (await sandboxProblem(host.env)) ?? null,
      'sandbox.servers': ({ sessionId }) => sandboxes.servers(sessionId),
    },
    prompt: (session, tools) =>
      tools.some(({ name }) => name === 'shell') && sandboxes.confines(session) ? SANDBOX_PROMPT : undefined,
    beforeRun: async (run) => {
      const { session } = run;
      const problem = chosenMode(deps, session) === 'sandbox' && (await sandboxProblem(host.env));
      const told = (): boolean =>
        deps.store.events(session.id, 'notice').some(({ text }) => problem && text.startsWith(problem));
      if (problem && !session.parentId && !told())
        run.warnOnce('sandbox', `${problem} Until then this session is in the mode edits.`);
    },
    // File tools run outside the sandbox, and a command could make a link of a path while the call waits its turn.
    refuse: (call, access) => {
      if (sandboxes.confines(call.run.session)) judged.set(access, filesOf(call, access));
    },
    beforeCall: (call, access) => {
      if (judged.has(access) && judged.get(access) !== filesOf(call, access)) {
        throw new Denial('Not run: the path leads elsewhere than when it was allowed.');
      }
    },
    onIdle: () => void sandboxes.tidy(),
    onStop: ({ id }) => sandboxes.withdrawCards(id),
    onDelete: async ({ id }) => {
      const folder = sandboxFolder(host.folders.data, id);
      const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
      await remove().catch(async (error: unknown) => {
        // Some tools leave folders that are read-only.
        rethrowBug(error);
        await runToEnd({ command: '/bin/chmod', args: ['-R', 'u+rwX', folder], env: {} });
        await remove();
      });
    },
    recover: async () => {
      // A person who chooses modes must not be offered one that is not there.
      if (host.answers !== 'nothing') await sandboxProblem(host.env);
      await sandboxes.recover();
    },
    close: () => sandboxes.close(),
  };
}
