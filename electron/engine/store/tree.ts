import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';

/** The summaries of one root and its descendants, in memory. */
export class Tree {
  readonly id: string;
  seq: number;
  readonly #sessions = new Map<string, Session>();
  readonly #children = new Map<string | undefined, Set<string>>();
  readonly #active = new Set<string>();

  /** `sessions` come in the order they were started. */
  constructor(id: string, seq: number, sessions: Session[]) {
    this.id = id;
    this.seq = seq;
    for (const session of sessions) this.put(session);
  }

  get isActive(): boolean {
    return this.#active.size > 0;
  }

  get(id: string): Session | undefined {
    return this.#sessions.get(id);
  }

  children(id: string): Session[] {
    return [...(this.#children.get(id) ?? [])].flatMap((child) => this.get(child) ?? []);
  }

  subtree(id: string): Session[] {
    if (id === this.id) return [...this.#sessions.values()];
    const below = (session: Session): Session[] => [session, ...this.children(session.id).flatMap(below)];
    const top = this.get(id);
    return top ? below(top).sort((a, b) => a.order - b.order) : [];
  }

  put(session: Session): void {
    this.#sessions.set(session.id, session);
    this.#children.set(session.parentId, (this.#children.get(session.parentId) ?? new Set<string>()).add(session.id));
    const { status, worktree, checks } = session;
    if (isActive(status) || worktree?.state === 'landing' || checks?.state === 'running') this.#active.add(session.id);
    else this.#active.delete(session.id);
  }

  delete(session: Session): void {
    this.#sessions.delete(session.id);
    this.#children.get(session.parentId)?.delete(session.id);
    this.#active.delete(session.id);
  }
}
