import { stripVTControlCharacters } from 'node:util';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { Fault } from '#shared/errors.ts';
import type { Program } from '../../base/start-program.ts';
import { PipedProcess } from '../../workspace/piped-process.ts';

const STDERR_CHARS = 4000;
/** Time to save its session once its input has closed. */
const GRACE_MS = 2000;

/** The agent's process ended by itself. For one on another machine, that is how a dropped connection looks. */
export class Exited extends Fault {}

function parse(line: string): AnyMessage | undefined {
  try {
    const message = JSON.parse(line);
    return message?.jsonrpc === '2.0' ? message : undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

/** An external agent's process, as a stream of messages. A fault ends the stream behind the messages that came before it. */
export class AgentProcess {
  readonly stream: Stream;
  /** Why the stream ended. */
  fault: Fault | undefined;
  readonly #process: PipedProcess;
  #messages: ReadableStreamDefaultController<AnyMessage> | undefined;
  #stderr = '';

  constructor(program: Program, onMessage: () => void) {
    this.stream = {
      writable: new WritableStream({ write: (message) => this.#process.send(JSON.stringify(message)) }),
      readable: new ReadableStream({
        start: (controller) => {
          this.#messages = controller;
        },
        cancel: () => {
          this.#messages = undefined;
        },
      }),
    };
    this.#process = new PipedProcess(program, {
      line: (line) => {
        onMessage();
        this.#take(line);
      },
      stderr: (text) => {
        this.#stderr = (this.#stderr + text).slice(-STDERR_CHARS);
      },
      broke: (cause, exited) => this.#fail(exited ? new Exited(cause) : new Fault(cause)),
    });
  }

  /** Adds the end of its stderr, which is whole only once it has ended. */
  explain(cause: string): string {
    const stderr = this.#stderr.trim();
    return stripVTControlCharacters(stderr ? `${cause}\n\nIts stderr ended with:\n${stderr}` : cause);
  }

  end(): Promise<void> {
    return this.#process.end(GRACE_MS);
  }

  #take(line: string): void {
    const message = parse(line);
    if (message) this.#messages?.enqueue(message);
    else this.#fail(new Fault(`It wrote something other than ACP to its stdout: ${line.slice(0, 200)}`));
  }

  #fail(fault: Fault): void {
    this.fault ??= fault;
    this.#messages?.close();
    this.#messages = undefined;
  }
}
