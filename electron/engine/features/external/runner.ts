import type { AgentGreeting } from '#shared/api/external.ts';
import { Fault } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { THINKING } from '#shared/status.ts';
import type { Core } from '../../core.ts';
import type { Ending, Run } from '../../sessions/run.ts';
import { Exited } from './agent-process.ts';
import { type Counterpart, meet, reloadMethod } from './counterpart.ts';
import { Link, programOf } from './link.ts';
import { carryOn, GO_ON_WITHOUT } from './prompts.ts';
import { markIfUnpriced, pauseIfSpent } from './spending.ts';
import { Turn } from './turn.ts';

const TEST_SECONDS = 60;
/** A rule refuses with nobody looking, so an agent that only tries again must not be asked for ever. */
const MAX_BALKS = 3;

async function clearToGo(core: Core, run: Run): Promise<void> {
  do {
    await run.proceed();
    pauseIfSpent(core, run);
  } while (core.pauses.of(run.session.treeId));
}

async function converse(core: Core, run: Run, agent: Counterpart): Promise<string> {
  let balks = 0;
  try {
    for (let { preface } = agent; ; preface = []) {
      await clearToGo(core, run);
      run.show(THINKING);
      if (!run.hasMail()) core.sessions.post(run.session.id, carryOn(run.conversation));
      const end = await new Turn(core, run, agent).take(preface);
      if (end.kind === 'broken-off' || run.hasMail()) continue;
      if (end.kind === 'answered') {
        if (end.text) return end.text;
        throw new Fault('It ended its turn without a word.');
      }
      if (++balks > MAX_BALKS) throw new Fault(`It broke off at a refused call ${balks} times.`);
      core.sessions.post(run.session.id, GO_ON_WITHOUT);
    }
  } finally {
    markIfUnpriced(core, run);
  }
}

/** The runner of an external agent's sessions. Its process lasts for one run, so an idle session costs nothing. */
export async function runExternal(core: Core, run: Run, settings: ExternalAgentSettings): Promise<Ending> {
  await clearToGo(core, run);
  run.show({ kind: 'working', phase: 'tool', activity: `Starting ${run.agent.name}` });
  const link = new Link(await programOf(core, settings, run.session));
  try {
    const text = await converse(core, run, await meet(run, link, settings.cwd));
    await link.close();
    return { kind: 'done', text };
  } catch (error) {
    const cause = core.secrets.redact(await link.closeOver(error));
    // A machine that was never reached holds nothing to resume.
    const dropped = error instanceof Exited && settings.cwd && run.session.external?.remoteSessionId;
    if (dropped)
      return { kind: 'interrupted', text: '', cause: `The connection to ${run.agent.name} dropped. ${cause}` };
    return { kind: 'failed', text: '', cause };
  }
}

export async function greet(core: Core, settings: ExternalAgentSettings): Promise<AgentGreeting> {
  const link = new Link(await programOf(core, settings));
  try {
    const { agentInfo, agentCapabilities } = await link.greet(TEST_SECONDS);
    const name = agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : settings.command;
    await link.close();
    return { name, reloads: reloadMethod(agentCapabilities ?? {}) !== undefined };
  } catch (error) {
    throw new Fault(core.secrets.redact(await link.closeOver(error)));
  }
}
