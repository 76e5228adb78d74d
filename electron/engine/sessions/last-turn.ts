import type { Reply } from '#shared/calls.ts';
import type { Message, MessageBody } from '#shared/messages.ts';
import { CARRY_ON, toolCallsSpent, WRAP_UP } from './notices.ts';
import type { Run } from './run.ts';

/** A new task gives a session its tools back. Work that is sent back from a landing is one. */
export function isNewTask(message: MessageBody): boolean {
  if (message.from !== 'engine') return message.from !== 'child';
  return message.topic === CARRY_ON.topic || (message.topic === 'landing' && !message.quiet);
}

/** Decides when a session must answer rather than act: it was told to wrap up, or as a child it has used its tool calls. */
export class LastTurn {
  readonly #run: Run;
  /** Since the session was last given a task. */
  #calls = 0;
  /** Holds until the next task, so that a late report does not set the session going again. */
  #wrappingUp = false;

  constructor(run: Run) {
    this.#run = run;
    for (const event of run.conversation) {
      if (event.type === 'message') this.#hear(event.message);
      else if (event.type === 'result') this.#calls++;
    }
  }

  count(reply: Reply): void {
    this.#calls += reply.calls.length;
  }

  /** Delivers the inbox, and says whether the next reply is to be the last. */
  takeMessages(): boolean {
    const run = this.#run;
    for (const message of run.takeMessages()) this.#hear(message);
    // A summary may have taken the place of the message.
    if (run.session.wrappingUp) return true;
    if (!this.#wrappingUp && run.session.parentId) {
      const cap = run.settings.subagents.toolCalls;
      if (this.#calls < cap) return false;
      run.post(toolCallsSpent(cap));
      return this.takeMessages();
    }
    return this.#wrappingUp;
  }

  #hear(message: Message): void {
    if (isNewTask(message)) {
      this.#calls = 0;
      this.#wrappingUp = false;
    } else if (message.from === 'engine' && message.topic === WRAP_UP.topic) this.#wrappingUp = true;
  }
}
