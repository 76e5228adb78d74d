import { once } from 'node:events';
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Message } from '#shared/messages.ts';
import { Signal } from '../../base/signal.ts';
import { titleFrom } from '../../sessions/roots.ts';
import type { Ending, Run } from '../../sessions/run.ts';
import type { Dialect } from './dialects.ts';
import { Feed } from './feed.ts';
import type { Link } from './link.ts';
import { type PermitDeps, permit } from './permit.ts';
import { SHORTFALLS, textIn } from './prompts.ts';
import { Recorder } from './recorder.ts';

/** A session in the agent. */
export interface Member {
  /** That of our session for it, which a subagent has once it has begun to work. */
  id: string | undefined;
  feed: Feed;
}

interface Subagent extends Member {
  remoteId: string;
  parent: Member;
  title?: string;
  /** How its latest work ended. Missing while it works. */
  ending: Ending | undefined;
  followed: boolean;
}

const idleSchema = z.object({
  stopReason: z.string().nullish(),
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]).catch(''),
});

const GONE: Ending = { kind: 'stopped', text: '', cause: 'It ended with its parent, which alone can start it again.' };

function endingOf(state: acp.StateUpdate): Ending {
  const { stopReason, error } = idleSchema.parse(state);
  if (stopReason === 'end_turn') return { kind: 'done', text: '' };
  if (!stopReason || stopReason === 'cancelled') return { kind: 'stopped', text: '', cause: 'Stopped by its parent.' };
  return { kind: 'failed', text: '', cause: error || SHORTFALLS.get(stopReason) || 'It failed, and gave no cause.' };
}

/** The run of a subagent whose agent is gone. It was retried, resumed, or reached by the report of one of its own. */
export function endOrphan(run: Run): Ending {
  run.takeMessages();
  return GONE;
}

/** An external agent's own subagents, each shown as a session whose run only watches it. */
export class Subagents {
  readonly #deps: PermitDeps;
  readonly #link: Link;
  readonly #dialect: Dialect;
  readonly #byRemoteId = new Map<string, Subagent>();
  readonly #changed = new Signal();

  constructor(deps: PermitDeps, link: Link, dialect: Dialect) {
    this.#deps = deps;
    this.#link = link;
    this.#dialect = dialect;
  }

  get working(): boolean {
    return [...this.#byRemoteId.values()].some(({ ending }) => !ending);
  }

  find(remoteId: string): Member | undefined {
    return this.#byRemoteId.get(remoteId);
  }

  /** Takes what `member` says about its subagents. */
  hear(member: Member, update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'session_message') {
      const child = this.#byRemoteId.get(update.recipientSessionId ?? '');
      if (child && update.content) child.title ??= titleFrom(textIn(update.content));
    }
    if (update.sessionUpdate !== 'subagent_update') return;
    const { sessionId: remoteId, title, state } = update;
    const child = this.#byRemoteId.get(remoteId) ?? this.#add(remoteId, member);
    child.title = title ? titleFrom(title) : child.title;
    if (state?.state === 'running' && child.ending) this.#start(child);
    if (state?.state === 'idle') child.ending ??= endingOf(state);
    this.#changed.emit();
  }

  /** The runner of a subagent's session. Undefined for one that is not this agent's. */
  follow(run: Run): Promise<Ending> | undefined {
    const child = [...this.#byRemoteId.values()].find(({ id }) => id === run.session.id);
    return child && this.#follow(run, child);
  }

  /** Puts its subagents' reports in a session's transcript. The agent has had them from the subagents themselves. */
  takeReports(run: Run): void {
    const { store } = this.#deps;
    const isOwn = (message: Message): boolean =>
      message.from === 'child' && store.find(message.report.sessionId)?.external?.nested === true;
    run.takeMessages(isOwn);
  }

  /** Resolves when all that have ended have reported. */
  async reported(): Promise<void> {
    const ended = [...this.#byRemoteId.values()].filter(({ ending }) => ending);
    const signals = ended.flatMap(({ id = '' }) => this.#deps.sessions.runOf(id)?.signal ?? []);
    await Promise.all(signals.map((signal) => signal.aborted || once(signal, 'abort')));
  }

  /** The agent's process is gone. */
  endAll(): Promise<void> {
    for (const child of this.#byRemoteId.values()) child.ending ??= GONE;
    this.#changed.emit();
    return this.reported();
  }

  #add(remoteId: string, parent: Member): Subagent {
    const earlier = this.#deps.store
      .children(parent.id ?? '')
      .find((one) => one.external?.remoteSessionId === remoteId);
    const child = { id: earlier?.id, remoteId, parent, feed: new Feed(), ending: GONE, followed: false };
    this.#byRemoteId.set(remoteId, child);
    return child;
  }

  #start(child: Subagent): void {
    const { store, sessions, secrets } = this.#deps;
    const parent = store.find(child.parent.id ?? '');
    if (!parent) return;
    const { id: parentId, project, cwd, agent, depth, external: { remoteFolder, plan, limits } = {} } = parent;
    const external = { nested: true, remoteSessionId: child.remoteId, remoteFolder, plan, limits } as const;
    const title = secrets.redact(child.title ?? 'Subagent');
    const { id } =
      store.find(child.id ?? '') ?? store.create({ parentId, project, cwd, agent, depth: depth + 1, title, external });
    Object.assign(child, { id, ending: undefined });
    child.parent.feed.hear({ sessionUpdate: 'delegated', sessionId: id, title });
    // The run that watched its last work may be just ending.
    const last = child.followed ? undefined : sessions.runOf(id);
    last?.signal.addEventListener('abort', () => setImmediate(() => child.ending ?? sessions.wake(id)));
    sessions.wake(id);
  }

  async #follow(run: Run, child: Subagent): Promise<Ending> {
    const deps = this.#deps;
    const recorder = new Recorder(deps, run, { dialect: this.#dialect, lent: [] });
    const over = new AbortController();
    child.followed = true;
    try {
      child.feed.attach({
        hear: (update) => recorder.hear(update),
        permit: (request, withdrawn) => permit(deps, run, recorder, request, AbortSignal.any([withdrawn, over.signal])),
      });
      while (!child.ending && !run.signal.aborted) {
        await Promise.race([this.#changed.next(run.signal), run.nextMail()]);
        run.takeMessages();
      }
      if (!child.ending) this.#link.cancel(child.remoteId);
      child.ending ??= GONE;
      run.takeMessages();
      const { ending } = child;
      const text = recorder.finish(ending.kind === 'done' ? undefined : 'interrupted');
      return ending.kind === 'done'
        ? { kind: 'done', text: text || 'It ended without a word.' }
        : { ...ending, text, cause: deps.secrets.redact(ending.cause ?? '') };
    } finally {
      child.followed = false;
      child.feed.detach();
      over.abort();
    }
  }
}
