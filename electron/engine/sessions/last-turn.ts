import type { Reply } from '#shared/calls.ts';
import type { Message } from '#shared/messages.ts';
import type { Core } from '../core.ts';
import { CARRY_ON, toolCallsSpent, WRAP_UP } from './notices.ts';
import type { Run } from './run.ts';

function isNewTask(message: Message): boolean {
  return (
    message.from === 'person' ||
    message.from === 'parent' ||
    (message.from === 'engine' && message.topic === CARRY_ON.topic)
  );
}

/** Decides when a session must answer rather than act: it was told to wrap up, or as a child it has used its tool calls. */
export class LastTurn {
  readonly #core: Core;
  readonly #run: Run;
  /** Since the session was last given a task. */
  #calls: number;

  constructor(core: Core, run: Run) {
    this.#core = core;
    this.#run = run;
    const { conversation } = run;
    const task = conversation.findLastIndex((event) => event.type === 'message' && isNewTask(event.message));
    this.#calls = conversation.slice(task + 1).filter(({ type }) => type === 'result').length;
  }

  count(reply: Reply): void {
    this.#calls += reply.calls.length;
  }

  /** Delivers the inbox, and says whether the next reply is to be the last. */
  takeMessages(): boolean {
    const run = this.#run;
    const messages = run.takeMessages();
    const task = messages.findLastIndex(isNewTask);
    if (task >= 0) this.#calls = 0;
    if (messages.findLastIndex((message) => message.from === 'engine' && message.topic === WRAP_UP.topic) > task)
      return true;

    const cap = run.settings.subagents.toolCalls;
    if (!run.session.parentId || this.#calls < cap) return false;
    this.#core.sessions.post(run.session.id, toolCallsSpent(cap));
    run.takeMessages();
    return true;
  }
}
