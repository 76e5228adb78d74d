import type { EngineHandlers } from '#shared/api/index.ts';
import type { CallResult } from '#shared/calls.ts';
import type { Session, SessionSeed } from '#shared/session.ts';
import type { Access, Call, Tool } from '../calls/tool.ts';
import type { Agent } from '../sessions/agents.ts';
import type { Ending, Run } from '../sessions/run.ts';

type Soon<Value> = Value | Promise<Value>;

/** A module that the engine calls at named points, in the order of the list in `features.ts`. */
export interface Feature {
  /** Its rows of the IPC table. */
  handlers?: Partial<EngineHandlers>;
  /** Agents that it adds to a project. A later one replaces an earlier one of the same name. */
  agents?(project: string): Soon<Agent[]>;
  /** Asked once a run. The session's agent may narrow the list. */
  tools?(session: Session): Soon<Tool[]>;
  /** A section of the system prompt, asked once a run. Keep it byte-stable, or providers' caches miss. */
  prompt?(session: Session, tools: readonly Tool[]): Soon<string | undefined>;
  /** Variables for every command and terminal of the session. */
  env?(session: Session): Record<string, string>;
  /** Makes the keys in its settings known as secrets. Asked before each run, and before any program is started. */
  hideKeys?(project: string | undefined): void;
  /** Turns what the person typed into what the model reads. */
  expand?(session: Session, text: string): Soon<string | undefined>;

  /** Throws a `Fault` to refuse a session before it exists. */
  admit?(seed: SessionSeed): Soon<void>;
  /** A run has its slot and has spent nothing yet. Throwing fails the session. */
  beforeRun?(run: Run): Soon<void>;
  /** The call is valid. Throws a `Denial` to refuse it. */
  authorize?(call: Call, access: Access[]): Soon<void>;
  /** The call is allowed and about to run. */
  beforeCall?(call: Call, access: Access[]): Soon<void>;
  /** Follows every `beforeCall`, whether the call went well or not. Text that is returned is added to its output. */
  afterCall?(call: Call, access: Access[], result: CallResult | undefined): Soon<string | undefined>;
  /** The session has answered. Posting it a message keeps the run going; returning an ending replaces this one. */
  onIdle?(run: Run, ending: Ending): Soon<Ending | undefined>;

  /** Names what the feature still runs for the session, which makes its report interim. Post a message when it ends. */
  running?(session: Session): string[];
  /** Lines for the session's report. */
  reportNotes?(session: Session): string[];
  /** Ends whatever the feature runs for the session. */
  onStop?(session: Session): Soon<void>;
  /** Throws a `Fault` to keep a session from being deleted. */
  beforeDelete?(session: Session): Soon<void>;
  onDelete?(session: Session): Soon<void>;

  /** The engine has started, or has taken over from a dead process: `interrupted` are the sessions that it left. */
  recover?(interrupted: Session[]): Soon<void>;
  close?(): Soon<void>;
}
