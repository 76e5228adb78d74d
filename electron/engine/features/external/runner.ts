import type { AgentGreeting } from '#shared/api/external.ts';
import { Fault } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { THINKING } from '#shared/status.ts';
import type { Ending, Run } from '../../sessions/run.ts';
import { Exited } from './agent-process.ts';
import { Link, type ProgramDeps, programOf } from './link.ts';
import type { PermitDeps } from './permit.ts';
import { carryOn, GO_ON_WITHOUT } from './prompts.ts';
import { openRemoteSession, type RemoteSession, reloadMethod } from './remote-session.ts';
import { markIfUnpriced, pauseIfSpent } from './spending.ts';
import { Turn } from './turn.ts';

export type ExternalDeps = ProgramDeps & PermitDeps;

const TEST_SECONDS = 60;
/** A rule refuses with nobody looking, so an agent that only tries again must not be asked for ever. */
const MAX_GIVE_UPS = 3;

async function waitUntilUnpaused(deps: ExternalDeps, run: Run): Promise<void> {
  do {
    await run.proceed();
    pauseIfSpent(deps, run);
  } while (deps.pauses.of(run.session.treeId));
}

async function converse(deps: ExternalDeps, run: Run, agent: RemoteSession): Promise<string> {
  let giveUps = 0;
  try {
    for (let { preface } = agent; ; preface = []) {
      await waitUntilUnpaused(deps, run);
      run.show(THINKING);
      if (!run.hasMail()) deps.sessions.post(run.session.id, carryOn(run.conversation));
      const end = await new Turn(deps, run, agent).take(preface);
      if (end.kind === 'broken-off' || run.hasMail()) continue;
      if (end.kind === 'answered') {
        if (end.text) return end.text;
        throw new Fault('It ended its turn without a word.');
      }
      if (++giveUps > MAX_GIVE_UPS) throw new Fault(`It broke off at a refused call ${giveUps} times.`);
      deps.sessions.post(run.session.id, GO_ON_WITHOUT);
    }
  } finally {
    markIfUnpriced(deps, run);
  }
}

/** The runner of an external agent's sessions. Its process lasts for one run, so an idle session costs nothing. */
export async function runExternal(deps: ExternalDeps, run: Run, settings: ExternalAgentSettings): Promise<Ending> {
  await waitUntilUnpaused(deps, run);
  run.show({ kind: 'working', phase: 'tool', activity: `Starting ${run.agent.name}` });
  const link = new Link(await programOf(deps, settings, run.session));
  try {
    const text = await converse(deps, run, await openRemoteSession(run, link, settings.cwd));
    await link.close();
    return { kind: 'done', text };
  } catch (error) {
    const cause = deps.secrets.redact(await link.closeAndExplain(error));
    // A machine that was never reached holds nothing to resume.
    const dropped = error instanceof Exited && settings.cwd && run.session.external?.remoteSessionId;
    if (dropped)
      return { kind: 'interrupted', text: '', cause: `The connection to ${run.agent.name} dropped. ${cause}` };
    return { kind: 'failed', text: '', cause };
  }
}

export async function greet(deps: ProgramDeps, settings: ExternalAgentSettings): Promise<AgentGreeting> {
  const link = new Link(await programOf(deps, settings));
  try {
    const { agentInfo, agentCapabilities } = await link.greet(TEST_SECONDS);
    const name = agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : settings.command;
    await link.close();
    return { name, reloads: reloadMethod(agentCapabilities ?? {}) !== undefined };
  } catch (error) {
    throw new Fault(deps.secrets.redact(await link.closeAndExplain(error)));
  }
}
