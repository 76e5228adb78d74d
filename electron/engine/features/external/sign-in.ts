import type { SignIn } from '#shared/api/external.ts';
import { Fault } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import type { ProgramTerminals } from '../terminals/feature.ts';
import { type ProgramDeps, programOf } from './link.ts';
import { withAgent } from './probe.ts';

/** The person is busy in a browser meanwhile, so the agent has nothing to say. */
const SIGN_IN_SECONDS = 600;

/** Takes the person through one of the agent's own ways to sign in. No credential passes through Coppice's hands. */
export async function signIn(
  deps: ProgramDeps & { terminals: ProgramTerminals },
  settings: ExternalAgentSettings,
  { id, methodId }: SignIn,
  signal: AbortSignal,
): Promise<void> {
  const method = await withAgent(
    deps,
    settings,
    async (link, { authMethods }) => {
      const method = authMethods?.find((one) => one.id === methodId);
      if (!method) throw new Fault(`It has no way to sign in called "${methodId}".`);
      if (!('type' in method)) await link.request('authenticate', { methodId }, SIGN_IN_SECONDS, signal);
      return method;
    },
    signal,
  );
  if (!('type' in method)) return;
  const program = await programOf(deps, settings);
  const args = [...program.args, ...(method.args ?? [])];
  const code = await deps.terminals.runProgram(
    id,
    { ...program, args, env: { ...program.env, ...method.env } },
    signal,
  );
  if (code !== 0) throw new Fault(`The sign-in ended with code ${code}.`);
}
