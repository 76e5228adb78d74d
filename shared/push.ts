import type { SessionEvent } from './events.ts';
import type { Session } from './session.ts';

/** A reply that is still streaming. */
export interface Draft {
  /** The id that the finished reply will have. A retry starts a new one. */
  id: string;
  text: string;
  reasoning: string;
  /** How many calls have begun to arrive. Nothing is known of them until the stream ends. */
  receiving: number;
}

/** Appends to a draft. The offsets say where, so that applying one twice changes nothing. */
export interface DraftDelta extends Draft {
  textAt: number;
  reasoningAt: number;
}

/** The empty topic is everything: the page has been cut off for a while. */
export type StaleTopic =
  | ''
  | 'agents'
  | 'artifacts'
  | 'changes'
  | 'devices'
  | 'external.offer'
  | 'library'
  | 'mcp'
  | 'memory'
  | 'models.captures'
  | 'models.list'
  | 'pool'
  | 'projects'
  | 'proposals'
  | 'sandbox'
  | 'servers'
  | 'settings'
  | 'settings.keys'
  | 'terminals'
  | 'updates'
  | 'worktrees';

export type Push =
  /** One transaction. `sessions` are the summaries after it. A window gets `events` only for sessions it watches. */
  | { type: 'commit'; sessions: Session[]; events: SessionEvent[]; removed: string[] }
  /** No delta means that the draft is gone. */
  | { type: 'draft'; sessionId: string; delta?: DraftDelta }
  /** The session's model or command produced output at this time; at most one a second. */
  | { type: 'pulse'; sessionId: string; at: number }
  /** The answers of the methods whose names start with `topic` have changed. */
  | { type: 'stale'; topic: StaleTopic }
  | { type: 'terminal'; terminalId: string; data: string; offset: number }
  /** Something went wrong outside any session, such as a full disk. */
  | { type: 'alert'; text: string }
  /** From the native menu. */
  | { type: 'command'; id: string }
  /** From a notification or the command line. */
  | { type: 'open'; project?: string; sessionId?: string };

export type Publish = (push: Push) => void;

export function applyDelta(draft: Draft | undefined, delta: DraftDelta): Draft {
  const base = draft?.id === delta.id ? draft : { text: '', reasoning: '' };
  return {
    id: delta.id,
    text: base.text + delta.text.slice(Math.max(0, base.text.length - delta.textAt)),
    reasoning: base.reasoning + delta.reasoning.slice(Math.max(0, base.reasoning.length - delta.reasoningAt)),
    receiving: delta.receiving,
  };
}
