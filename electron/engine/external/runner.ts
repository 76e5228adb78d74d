import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { AgentGreeting } from '#shared/api/external.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import type { Core } from '../core.ts';
import { THINKING } from '../sessions/live-run.ts';
import type { Ending, Run } from '../sessions/run.ts';
import { Exited } from './agent-process.ts';
import { Link, programOf, Refusal } from './link.ts';
import { carryOn, recapOf } from './prompts.ts';
import { type Counterpart, takeTurn } from './turn.ts';

const TEST_SECONDS = 60;

/** Takes up the agent's earlier session where it can. Where not, a new one is given a recap. */
async function meet(
  run: Run,
  link: Link,
  remoteFolder: string | undefined,
): Promise<Counterpart & { preface: ContentBlock[] }> {
  const { signal, session } = run;
  const seconds = run.settings.stream.idleSeconds;
  const can = (await link.greet(seconds, signal)).agentCapabilities ?? {};
  const place = { cwd: remoteFolder ?? session.cwd, mcpServers: [] };
  const earlier = session.external?.remoteSessionId;
  if (earlier) {
    let why = 'It cannot reload sessions.';
    try {
      if (can.loadSession) {
        await link.request('session/load', { ...place, sessionId: earlier }, seconds, signal);
        // Its retelling may still be on the way to our handler.
        await nextTurn();
        return { link, can, sessionId: earlier, preface: [] };
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      why = error.message;
    }
    run.record({
      type: 'notice',
      level: 'warning',
      text: `${run.agent.name} starts afresh, with a recap of this transcript. ${why}`,
    });
  }
  const { sessionId } = await link.request('session/new', place, seconds, signal);
  run.record({ type: 'set', fact: { key: 'external', value: { remoteSessionId: sessionId, remoteFolder } } });
  return { link, can, sessionId, preface: recapOf(run.conversation) };
}

/** The runner of an external agent's sessions. Its process lasts for one run, so an idle session costs nothing. */
export async function runExternal(core: Core, run: Run, settings: ExternalAgentSettings): Promise<Ending> {
  await run.proceed();
  run.show({ kind: 'working', phase: 'tool', activity: `Starting ${run.agent.name}` });
  const link = new Link(await programOf(core, settings, run.session));
  let met = false;
  try {
    const { preface, ...counterpart } = await meet(run, link, settings.cwd);
    met = true;
    for (;;) {
      await run.proceed();
      run.show(THINKING);
      if (!run.hasMail()) core.sessions.post(run.session.id, carryOn(run.conversation));
      const text = await takeTurn(core, run, counterpart, preface.splice(0));
      if (text !== undefined && !run.hasMail()) return { kind: 'done', text };
    }
  } catch (error) {
    if (!(met && settings.cwd && error instanceof Exited)) throw error;
    return {
      kind: 'interrupted',
      text: '',
      cause: core.secrets.redact(`The connection to ${run.agent.name} dropped. ${error.message}`),
    };
  } finally {
    await link.close();
  }
}

export async function greet(core: Core, settings: ExternalAgentSettings): Promise<AgentGreeting> {
  const link = new Link(await programOf(core, settings));
  try {
    const { agentInfo, agentCapabilities } = await link.greet(TEST_SECONDS);
    const name = agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : settings.command;
    return { name, reloads: agentCapabilities?.loadSession ?? false };
  } catch (error) {
    throw new Fault(core.secrets.redact(messageOf(error)));
  } finally {
    await link.close();
  }
}
