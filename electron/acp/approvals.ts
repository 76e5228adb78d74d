import { resolve } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import type { Answer, Approval, PersonRequest } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import type { Engine } from '../engine/engine.ts';
import { diffContent, textContent } from './content.ts';

const KINDS: Record<string, acp.ToolKind> = {
  run: 'execute',
  'run outside the sandbox': 'execute',
  reach: 'fetch',
  edit: 'edit',
  read: 'read',
  fetch: 'fetch',
};

export function toolCallOf(session: Session, request: PersonRequest & Approval): acp.ToolCall {
  const { verb, subject, reason, diffs = [] } = request;
  const action = `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${subject}`;
  return {
    toolCallId: request.callId ?? request.id,
    title: session.parentId ? `${session.title}: ${action}` : action,
    kind: KINDS[verb] ?? 'other',
    status: 'pending',
    rawInput: verb === 'run' ? { command: subject } : verb === 'fetch' ? { url: subject } : undefined,
    locations: diffs.map(({ path }) => ({ path: resolve(session.cwd, path) })),
    content: [textContent(reason), ...diffs.flatMap((diff) => diffContent(session.cwd, diff))],
  };
}

function permissionRequest(
  session: Session,
  request: PersonRequest & Approval,
  inFamily: boolean,
): acp.RequestPermissionRequest {
  const { always } = request;
  return {
    sessionId: inFamily ? session.id : session.treeId,
    toolCall: toolCallOf(inFamily ? { ...session, parentId: undefined } : session, request),
    options: [
      { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
      ...(always ? [{ optionId: 'always', name: `Always allow ${always.label}`, kind: 'allow_always' } as const] : []),
      { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
    ],
  };
}

function answerOf({ outcome }: acp.RequestPermissionResponse): Answer {
  const chosen = outcome.outcome === 'selected' ? outcome.optionId : 'deny';
  return chosen === 'allow' || chosen === 'always' ? { kind: 'allow', always: chosen === 'always' } : { kind: 'deny' };
}

/** Puts a tree's approvals to the client one at a time, since many clients can show only one. */
export class Approvals {
  readonly #engine: Engine;
  readonly #client: acp.AgentContext;
  readonly #open = new Map<string, AbortController>();
  /** The client knows each session of the tree, and can show all that they ask at once. */
  readonly #inFamily: boolean;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine, client: acp.AgentContext, inFamily: boolean) {
    this.#inFamily = inFamily;
    this.#engine = engine;
    this.#client = client;
  }

  ask(session: Session, request: PersonRequest & Approval): void {
    const settled = new AbortController();
    this.#open.set(request.id, settled);
    this.#turn = (this.#inFamily ? Promise.resolve() : this.#turn).then(() =>
      settled.signal.aborted
        ? undefined
        : new Promise((next) => {
            settled.signal.addEventListener('abort', next);
            this.#put(session, request, settled.signal).then(next, next);
          }),
    );
  }

  /** The request was answered, or has lapsed. */
  settle(requestId: string): void {
    this.#open.get(requestId)?.abort();
    this.#open.delete(requestId);
  }

  async #put(session: Session, request: PersonRequest & Approval, cancellationSignal: AbortSignal): Promise<void> {
    const answer = await this.#client
      .request('session/request_permission', permissionRequest(session, request, this.#inFamily), {
        cancellationSignal,
      })
      .then(answerOf, (): Answer => ({ kind: 'deny', reason: 'The editor could not show the approval request.' }));
    await this.#engine.call('requests.answer', { requestIds: [request.id], answer });
  }
}
