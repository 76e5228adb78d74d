import type { ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { NO_USAGE } from '#shared/usage.ts';
import type { Turn } from '../../providers/input.ts';
import { likelyTokens, tokenUpperBound } from '../../providers/limits.ts';
import type { Model } from '../../providers/model.ts';
import { summariserPrompt, summaryRequest } from '../../providers/prompts.ts';
import type { Store } from '../../store/store.ts';
import { backgroundWork } from '../hooks.ts';
import { messageText } from '../message-text.ts';
import type { Run } from '../run.ts';
import { Overflow } from './admission.ts';
import { askAside, exchange, type Services } from './exchange.ts';
import { clipToTokens, summaryText, transcriptOf } from './summary-text.ts';
import { type PlacedTurn, placedTurns, turnsOf } from './turns.ts';

/** Shares of the context. */
const SHARE = { kept: 0.2, unread: 0.5, transcript: 0.6, requests: 0.4, notes: 0.2, worthFolding: 0.2 };
const MAX_KEPT_TOKENS = 20_000;
const ASSUMED_CONTEXT = 128_000;
const MAX_SHRINKS = 4;
const ACTIVITY = 'Summarising the conversation';

/**
 * `ahead` of the limit and on `overflow`, the latest turns stay as they are. When `asked`, only what the model has not
 * read yet stays, and as the `last-resort` only a request that it has not read.
 */
export type Occasion = 'ahead' | 'overflow' | 'asked' | 'last-resort';

function isRequest({ event }: PlacedTurn): boolean {
  return event.type === 'message' && (event.message.from === 'person' || event.message.from === 'parent');
}

/** Where the turns that stay begin. */
function keptFrom(placed: PlacedTurn[], bounds: number[], size: number, occasion: Occasion): number {
  const lastReply = placed.findLastIndex(({ turn }) => turn.role === 'assistant');
  const last = placed[lastReply]?.turn;
  const unreadFrom = last?.role === 'assistant' && last.results.length > 0 ? lastReply : lastReply + 1;
  const forRead = occasion === 'ahead' || occasion === 'overflow' ? Math.min(MAX_KEPT_TOKENS, size * SHARE.kept) : 0;
  const forUnread = occasion === 'last-resort' ? 0 : size * SHARE.unread;
  let from = placed.length;
  let tokenBound = 0;
  for (const [at, one] of [...placed.entries()].reverse()) {
    tokenBound += bounds[at] ?? 0;
    const fits = tokenBound <= (at >= unreadFrom ? forUnread : forRead) || (at === placed.length - 1 && isRequest(one));
    if (!fits || one.event.type === 'compacted') break;
    from = at;
  }
  return from;
}

/**
 * Asks at the end of the conversation itself, which costs a tenth of a fresh transcript while the provider's cache
 * holds it. The tools stay callable, because forbidding calls would miss the cache.
 */
async function notesFromCache(
  services: Services,
  run: Run,
  model: Model,
  last: Turn | undefined,
  focus: string | undefined,
): Promise<string | undefined> {
  const prompt = model.cache.promptOf(run.session.id);
  if (!prompt) return undefined;
  const all = turnsOf(run.conversation);
  // The request before ended just short of the last reply, and is known to fit.
  const end = Math.max(
    all.findLastIndex(({ role }) => role === 'assistant'),
    last ? all.indexOf(last) + 1 : 0,
  );
  const turns = [...all.slice(0, end), { role: 'user', text: summaryRequest(focus) } as const];
  try {
    const { decoded, usage, commit } = await exchange(services, run, model, {
      activity: ACTIVITY,
      input: { ...prompt, turns },
    });
    commit({ type: 'usage', usage });
    return decoded.calls.length > 0 || decoded.cut ? undefined : decoded.text.trim();
  } catch (error) {
    if (error instanceof Overflow) return undefined;
    throw error;
  }
}

async function notesFromTranscript(
  services: Services,
  run: Run,
  model: Model,
  turns: Turn[],
  size: number,
  focus: string | undefined,
): Promise<string> {
  let tokenBound = size * SHARE.transcript;
  for (let shrinks = 0; ; shrinks++) {
    const text = transcriptOf(turns, tokenBound);
    try {
      const ask = { activity: ACTIVITY, system: summariserPrompt(focus), text };
      const notes = (await askAside(services, run, model, ask)) || (await askAside(services, run, model, ask));
      if (notes) return notes;
      throw new Fault('The conversation could not be compacted, because the model gave no summary.');
    } catch (error) {
      if (!(error instanceof Overflow) || shrinks === MAX_SHRINKS) throw error;
      tokenBound = Math.min(tokenUpperBound(text), (model.context ?? Infinity) * SHARE.transcript) / 2;
    }
  }
}

function successfulCalls(store: Store, sessionId: string, before: number): ToolCall[] {
  const succeeded = new Set(
    store.events(sessionId, 'result').flatMap(({ callId, result }) => (result.outcome === 'ok' ? [callId] : [])),
  );
  return store
    .events(sessionId, 'reply')
    .flatMap(({ index, reply }) => (index < before ? reply.calls.filter(({ id }) => succeeded.has(id)) : []));
}

/** Replaces the older turns with a summary, for the model only. Returns false if that would gain nothing. */
export async function compact(
  services: Services,
  run: Run,
  model: Model,
  occasion: Occasion,
  focus?: string,
): Promise<boolean> {
  const { store, hooks } = services;
  const placed = placedTurns(run.conversation);
  const writer = model.writer();
  const bounds = placed.map(({ turn }) => writer.tokenBoundOf(turn));
  const sum = (from: number, to?: number): number => bounds.slice(from, to).reduce((a, b) => a + b, 0);
  const overflowed = occasion === 'overflow' || occasion === 'last-resort';
  // An overflow that names no size still shows that the context is smaller than what was sent.
  const size = model.context ?? (overflowed ? Math.max(2000, likelyTokens(sum(0))) : ASSUMED_CONTEXT);
  const from = keptFrom(placed, bounds, overflowed ? Math.min(size, sum(0)) : size, occasion);
  const fresh = placed[0]?.event.type === 'compacted' && occasion !== 'last-resort' ? 1 : 0;
  if (from <= fresh || (occasion === 'ahead' && sum(fresh, from) < size * SHARE.worthFolding)) return false;

  const { id } = run.session;
  const keepFrom = placed[from]?.event.index ?? run.session.eventCount;
  const folded = placed.slice(0, from).map(({ turn }) => turn);
  const cached =
    occasion === 'last-resort' ? undefined : await notesFromCache(services, run, model, folded.at(-1), focus);
  const written = cached || (await notesFromTranscript(services, run, model, folded, size, focus));
  const notes = clipToTokens(services.secrets.redact(written), Math.max(size * SHARE.notes, 2000));
  const requests = store
    .events(id, 'message')
    .filter(({ index, message }) => index < keepFrom && (message.from === 'person' || message.from === 'parent'))
    .map(({ message }) => messageText(message));
  const running = backgroundWork(hooks, run.session);
  const calls = successfulCalls(store, id, keepFrom);
  const kept = hooks.now((feature) => feature.summaryNotes?.(calls)).flat();
  const facts = { notes, requests, kept, children: store.children(id), running, plan: run.session.plan };
  const summary = summaryText(facts, size * SHARE.requests);
  const context = { tokens: likelyTokens(tokenUpperBound(summary) + sum(from)), limit: model.context };
  run.record({ type: 'compacted', summary, keepFrom }, { type: 'usage', usage: NO_USAGE, context });
  return true;
}
