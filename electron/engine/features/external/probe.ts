// Starts an agent outside any session, to learn what it is, whether it is signed in and what it offers.
import type * as acp from '@agentclientprotocol/sdk';
import type { AgentGreeting } from '#shared/api/external.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { AgentOffer } from '#shared/external.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { Signal } from '../../base/signal.ts';
import { Controls } from './controls.ts';
import { UNANSWERED } from './feed.ts';
import { Link, type ProgramDeps, programOf, SignedOut } from './link.ts';
import { reloadMethod } from './remote-session.ts';

const TEST_SECONDS = 60;
/** Commands follow a new session unasked, if the agent has any. */
const COMMANDS_MS = 1500;

/** It starts in the person's home folder, where no project's hooks or servers are started along with it. */
export async function withAgent<Value>(
  deps: ProgramDeps,
  settings: ExternalAgentSettings,
  work: (link: Link, greeting: acp.InitializeResponse) => Promise<Value>,
  signal: AbortSignal,
): Promise<Value> {
  const link = new Link(await programOf(deps, settings));
  try {
    const value = await work(link, await link.greet(TEST_SECONDS, signal));
    await link.close();
    return value;
  } catch (error) {
    await link.close();
    throw new Fault(deps.secrets.redact(link.explain(messageOf(error))));
  }
}

function newSession(
  { host }: ProgramDeps,
  settings: ExternalAgentSettings,
  link: Link,
  signal: AbortSignal,
): Promise<acp.NewSessionResponse> {
  return link.request('session/new', { cwd: settings.cwd ?? host.folders.user, mcpServers: [] }, TEST_SECONDS, signal);
}

export function greet(deps: ProgramDeps, settings: ExternalAgentSettings, signal: AbortSignal): Promise<AgentGreeting> {
  async function ask(link: Link, greeting: acp.InitializeResponse): Promise<AgentGreeting> {
    const { agentInfo, authMethods = [] } = greeting;
    const opens = await newSession(deps, settings, link, signal).then(
      () => true,
      (error: unknown) => (error instanceof SignedOut ? false : Promise.reject(error)),
    );
    return {
      name: agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : settings.command,
      reloads: reloadMethod(greeting) !== undefined,
      signedIn: opens && link.account?.kind !== 'none',
      account: link.account?.kind === 'none' ? undefined : link.account?.label,
      // A gateway's address would have to come from us.
      methods: authMethods
        .filter(({ _meta }) => !_meta?.gateway)
        .map(({ id, name, description }) => ({ id, name, description: description ?? undefined })),
    };
  }
  return withAgent(deps, settings, ask, signal);
}

export function askOffer(deps: ProgramDeps, settings: ExternalAgentSettings, signal: AbortSignal): Promise<AgentOffer> {
  async function ask(link: Link): Promise<AgentOffer> {
    const [controls, listed] = [new Controls(link), new Signal()];
    link.listener = {
      update: (_, update) => {
        controls.hear(update);
        if (controls.commands) listed.emit();
      },
      permit: async () => UNANSWERED,
    };
    controls.open(await newSession(deps, settings, link, signal));
    if (!controls.commands) await listed.next(AbortSignal.any([signal, AbortSignal.timeout(COMMANDS_MS)]));
    return { options: controls.options, commands: controls.commands ?? [] };
  }
  return withAgent(deps, settings, ask, signal);
}
