import type * as acp from '@agentclientprotocol/sdk';
import { permissionModeSchema } from '#shared/settings.ts';
import type { Run } from '../../sessions/run.ts';
import { type Link, Refusal } from './link.ts';
import { recapOf } from './prompts.ts';

/** The session in an external agent that does the work of one of ours. */
export interface RemoteSession {
  link: Link;
  sessionId: string;
  capabilities: acp.AgentCapabilities;
  /** What its first prompt is to begin with. */
  preface: acp.ContentBlock[];
}

/** From the strictest to the loosest. */
const MODES: readonly (string | undefined)[] = permissionModeSchema.options;

interface Opened {
  sessionId: string;
  modes?: acp.SessionModeState | null;
}

/** `session/resume` is the better way, since it does not retell the session. */
export function reloadMethod(capabilities: acp.AgentCapabilities): 'session/resume' | 'session/load' | undefined {
  if (capabilities.sessionCapabilities?.resume) return 'session/resume';
  return capabilities.loadSession ? 'session/load' : undefined;
}

/** Takes up the agent's earlier session where it capabilities. Where not, a new one is given a recap. */
export async function openRemoteSession(
  run: Run,
  link: Link,
  remoteFolder: string | undefined,
): Promise<RemoteSession> {
  const { signal, session } = run;
  const seconds = run.settings.stream.idleSeconds;
  const greeting = await link.greet(seconds, signal);
  const capabilities = greeting.agentCapabilities ?? {};
  const where = { cwd: remoteFolder ?? session.cwd, mcpServers: [] };

  async function reload(sessionId: string): Promise<Opened | undefined> {
    const method = reloadMethod(capabilities);
    let why = 'It cannot reload sessions.';
    try {
      if (method) return { ...(await link.request(method, { ...where, sessionId }, seconds, signal)), sessionId };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      why = error.message;
    }
    const text = `${run.agent.name} starts afresh, with a recap of this transcript. ${why}`;
    run.record({ type: 'notice', level: 'warning', text });
    return undefined;
  }

  const earlier = session.external?.remoteSessionId;
  const reloaded = earlier ? await reload(earlier) : undefined;
  const { sessionId, modes } = reloaded ?? (await link.request('session/new', where, seconds, signal));
  const kept = reloaded && session.external;
  run.record({ type: 'set', fact: { key: 'external', value: { ...kept, remoteSessionId: sessionId, remoteFolder } } });

  // Another Coppice has our modes. It is never left in `auto`, where its commands would bypass the person's rules.
  const modeId = run.mode === 'plan' || run.mode === 'ask' ? run.mode : 'edits';
  if (greeting.agentInfo?.name === 'coppice' && MODES.indexOf(modes?.currentModeId) > MODES.indexOf(modeId))
    await link.request('session/set_mode', { sessionId, modeId }, seconds, signal);
  return { link, capabilities, sessionId, preface: reloaded ? [] : recapOf(run.conversation) };
}
