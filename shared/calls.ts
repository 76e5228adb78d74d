import type { Image, Report } from './messages.ts';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export interface ToolCall {
  /** Ours, and unique; providers reuse and omit theirs. */
  id: string;
  /** The id that is sent back to the provider. */
  wireId: string;
  name: string;
  /** JSON text, or the raw input of a freeform tool. */
  args: string;
  freeform?: boolean;
  /** Why the arguments cannot be used. Such a call never runs. */
  broken?: string;
  /** Opaque provider data, sent back to the same model only. */
  replay?: Json;
}

/** One block of a reply, as a place in its text, its reasoning or its calls. `replay` is for the same model only. */
export type StoredBlock =
  { type: 'text' | 'thinking'; from: number; to: number; replay?: Json } | { type: 'call'; index: number };

export interface Reply {
  id: string;
  model: string;
  text: string;
  reasoning: string;
  calls: ToolCall[];
  /** The reply ended early: at the length limit, or by a stop or crash. */
  cut?: 'length' | 'interrupted';
  /** The order in which the model gave its thinking, text and calls. Default: that one. */
  blocks?: StoredBlock[];
  /** What version 0.1 stored in place of the blocks' replay data. */
  replay?: Json;
}

export interface FileDiff {
  path: string;
  change: 'added' | 'modified' | 'deleted';
  /** The hunks of a unified diff, from the first `@@` on. */
  patch: string;
  added: number;
  removed: number;
}

/** What a call is, as far as scheduling and the transcript care. */
export type CallKind = 'read' | 'search' | 'edit' | 'command' | 'delegate' | 'other';

/** `unknown` marks a call that a crash cut off: it may or may not have had its effect. */
export type Outcome = 'ok' | 'error' | 'denied' | 'stopped' | 'unknown';

/** What the window shows for a result, beyond its text. */
export type ResultDetail =
  | { kind: 'diffs'; diffs: FileDiff[] }
  | { kind: 'command'; exitCode?: number; background?: boolean }
  | { kind: 'child'; sessionId: string }
  | { kind: 'reports'; reports: Report[] };

export interface CallResult {
  outcome: Outcome;
  /** What the model reads. */
  output: string;
  images?: Image[];
  detail?: ResultDetail;
}
