import type { ToolCall } from '#shared/calls.ts';
import type { Report } from '#shared/messages.ts';
import type { Session, SessionSeed } from '#shared/session.ts';
import type { Status } from '#shared/status.ts';
import type { Hooks, Soon } from '../base/hooks.ts';
import type { Tool } from '../calls/tool.ts';
import type { Agent, Ending, Run } from './run.ts';

/** The points in a session's life at which features are called. */
export interface SessionHooks {
  /** Agents that it adds to a project. A later one replaces an earlier one of the same name. */
  agents?(project: string): Soon<Agent[]>;
  /** Asked once a run. The session's agent may narrow the list. */
  tools?(session: Session): Soon<Tool[]>;
  /** A section of the system prompt, asked once a run. Keep it byte-stable, or providers' caches miss. */
  prompt?(session: Session, tools: readonly Tool[]): Soon<string | undefined>;
  /** The same for what differs between siblings. It comes last, so that they share the cached rest. */
  ownPrompt?(session: Session, tools: readonly Tool[]): Soon<string | undefined>;
  /** Turns what the person typed into what the model reads. */
  expand?(session: Session, text: string): Soon<string | undefined>;

  /** Awaited before a new session's agent and model are looked up. */
  ready?(project: string): Soon<void>;
  /** Throws a `Fault` to refuse a session before it exists. */
  admit?(seed: SessionSeed): Soon<void>;
  /** A run has its slot and has spent nothing yet. Throwing fails the session. */
  beforeRun?(run: Run): Soon<void>;
  /** The session has answered. Posting it a message keeps the run going; returning an ending replaces this one. */
  onIdle?(run: Run, ending: Ending): Soon<Ending | undefined>;
  /** The person has asked the session to wrap up. Called in the transaction that tells it. */
  onWrapUp?(session: Session): void;

  /** Its tools that only wait, so that cutting one off leaves nothing in doubt. */
  waitingTools?: readonly string[];
  /** Names what the feature still runs for the session, which makes its report interim. Post a message when it ends. */
  running?(session: Session): string[];
  /** Paragraphs for the summary that replaces these calls, all of which succeeded. */
  summaryNotes?(calls: readonly ToolCall[]): string[];
  /** What a session that has answered still waits for. The feature ends the wait. */
  waitsFor?(session: Session): Status | undefined;
  /** Returns true to take a child's report in place of its parent. Called in the transaction that ends the run. */
  takeReport?(session: Session, report: Report): boolean;
  /** Lines for the session's report. */
  reportNotes?(session: Session): string[];
  /** Ends whatever the feature runs for the session. */
  onStop?(session: Session): Soon<void>;
  /** Throws a `Fault` to keep a session from being deleted. */
  beforeDelete?(session: Session): Soon<void>;
  onDelete?(session: Session): Soon<void>;
}

/** What features still run for the session, such as background commands. */
export function backgroundWork(hooks: Hooks<SessionHooks>, session: Session): string[] {
  return hooks.now((feature) => feature.running?.(session)).flat();
}
