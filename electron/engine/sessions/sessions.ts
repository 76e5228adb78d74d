import type { MessageBody } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import type { Ending, Run } from './run.ts';

export interface Sessions {
  /** Puts a message in the session's durable inbox, and wakes it unless the message is quiet or the session halted. */
  post(sessionId: string, message: MessageBody): void;
  /** The session's run, if it has one in this process. */
  runOf(sessionId: string): Run | undefined;
  /** Lends an idle session a run for upkeep, such as compaction. It makes no report, and its status is put back. */
  borrow<Value>(sessionId: string, work: (run: Run) => Promise<Value>): Promise<Value>;
  /** The session's children that are still active. */
  activeChildren(sessionId: string): Session[];
  stop(
    sessionId: string,
    how: { subtree: boolean; cause: string; as?: Extract<Ending['kind'], 'interrupted'> },
  ): Promise<void>;
}
