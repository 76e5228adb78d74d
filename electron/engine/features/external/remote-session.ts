// Opens the session in an external agent that does the work of one of ours.
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { ConversationEvent } from '#shared/events.ts';
import type { Run } from '../../sessions/run.ts';
import type { Opened } from './controls.ts';
import { type Link, Refusal } from './link.ts';
import { recapOf } from './prompts.ts';

/** Where a reply is in the agent's own history. The reply's block keeps it. */
const placeSchema = z.object({ sessionId: z.string(), messageId: z.string() });
const forkedSchema = z.object({ sessionId: z.string() });

/** `session/resume` is the better way, since it does not retell the session. */
export function reloadMethod({
  agentCapabilities,
}: acp.InitializeResponse): 'session/resume' | 'session/load' | undefined {
  if (agentCapabilities?.sessionCapabilities?.resume) return 'session/resume';
  return agentCapabilities?.loadSession ? 'session/load' : undefined;
}

function lastPlace(conversation: readonly ConversationEvent[]): z.infer<typeof placeSchema> | undefined {
  const [block] = conversation.findLast((event) => event.type === 'reply')?.reply.blocks ?? [];
  return block?.type === 'text' ? placeSchema.safeParse(block.replay).data : undefined;
}

/** Takes up the agent's earlier session, or for a fork a copy of it. Where it can do neither, a new one gets a recap. */
export async function openRemoteSession(
  run: Run,
  link: Link,
  greeting: acp.InitializeResponse,
  where: acp.NewSessionRequest,
  { forks, moved }: { forks?: boolean; moved: boolean },
): Promise<{ opened: Opened; how: 'new' | 'reloaded' | 'forked'; recap: acp.ContentBlock[] }> {
  const { signal, session, conversation } = run;
  const seconds = run.settings.stream.idleSeconds;
  const earlier = session.external?.remoteSessionId;

  async function reload(sessionId: string): Promise<Opened> {
    const method = reloadMethod(greeting);
    if (!method) throw new Refusal('It cannot reload sessions.');
    return { ...(await link.request(method, { ...where, sessionId }, seconds, signal)), sessionId };
  }

  async function fork(): Promise<Opened> {
    const place = forks && lastPlace(conversation);
    if (!place) throw new Refusal('It cannot fork its own history here.');
    const { sessionId, messageId } = place;
    const _meta = { ...where._meta, jetbrains: { air: { fork: { version: 1, messageId } } } };
    const forked = await link.extension('session/fork', { ...where, sessionId, _meta }, seconds, signal);
    return reload(forkedSchema.parse(forked).sessionId);
  }

  try {
    if (moved) throw new Refusal('Its worker was lost, so it goes on with another, from the files that had come back.');
    if (earlier) return { opened: await reload(earlier), how: 'reloaded', recap: [] };
    if (conversation.some(({ type }) => type === 'reply')) return { opened: await fork(), how: 'forked', recap: [] };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const text = `${run.agent.name} starts afresh, with a recap of this transcript. ${error.message}`;
    run.record({ type: 'notice', level: 'warning', text });
  }
  return {
    opened: await link.request('session/new', where, seconds, signal),
    how: 'new',
    recap: recapOf(conversation),
  };
}
