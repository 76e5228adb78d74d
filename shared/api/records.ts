import { z } from 'zod';
import type { StatusKind } from '../status.ts';
import type { Usage } from '../usage.ts';
import { method } from './method.ts';

export interface SearchHit {
  sessionId: string;
  /** The index of the event that matched. */
  index: number;
  at: number;
  source: 'message' | 'reply' | 'result' | 'title';
  /** Text around the match, in order; `hit` marks the words found. */
  snippet: { text: string; hit: boolean }[];
}

export type SpanKind = 'queued' | 'model' | 'tool' | 'you' | 'background';

export interface Span {
  kind: SpanKind;
  label: string;
  from: number;
  /** Missing while the span goes on. */
  to?: number;
  /** The index of the event that began it. */
  index: number;
}

export interface Lane {
  sessionId: string;
  spans: Span[];
}

/** What happened in one tree since a given time. */
export interface TreeDigest {
  treeId: string;
  /** The sessions that ended in that time and have not started again. */
  ended: { sessionId: string; state: StatusKind; cause?: string }[];
  /** The sessions that failed, or had a request fail, and were tried again. `cause` is that of the first failure. */
  retried: { sessionId: string; times: number; cause: string }[];
  /** `lines` sums the edit tools' diffs. What a command or a landing changed has none. */
  files: { path: string; lines?: { added: number; removed: number } }[];
  usage: Usage;
}

/** Views that are computed from the stored events. */
export const recordMethods = {
  /** With `sessionId`, hits come in transcript order; without, newest first. */
  'records.search': method(() => z.object({ query: z.string().max(500), sessionId: z.string().optional() })).returns<
    SearchHit[]
  >(),
  'records.timeline': method(() => z.object({ treeId: z.string() })).returns<Lane[]>(),
  'records.digest': method(() => z.object({ since: z.number() })).returns<TreeDigest[]>(),
  'records.export': method(() =>
    z.object({ treeId: z.string(), format: z.enum(['markdown', 'json']) }),
  ).returns<string>(),
  /** Copies the sample project to a scratch folder, and starts the scripted story there. */
  'demo.start': method(() => z.object({})).returns<{ sessionId: string; project: string }>(),
};
