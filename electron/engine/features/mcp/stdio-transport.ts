import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { deserializeMessage } from '@modelcontextprotocol/client';
import { messageOf } from '#shared/errors.ts';
import type { Program } from '../../base/start-program.ts';
import { PipedProcess } from '../../workspace/piped-process.ts';

/** How long a server gets to leave by itself once its input is closed. */
const GRACE_MS = 300;

/** The SDK's own transport ends only its direct child, which leaves the real server behind `npx` or `uvx` running. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the connection closed. */
  ending = 'It was stopped.';

  readonly #program: Program;
  readonly #log: (text: string) => void;
  #process?: PipedProcess;
  #closed = false;

  constructor(program: Program, log: (text: string) => void) {
    this.#program = program;
    this.#log = log;
  }

  async start(): Promise<void> {
    this.#process = new PipedProcess(this.#program, {
      line: (line) => this.#read(line),
      stderr: this.#log,
      broke: (cause) => {
        this.ending = cause;
        void this.close();
      },
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#process?.send(JSON.stringify(message));
  }

  async close(): Promise<void> {
    const ended = this.#process?.end(GRACE_MS);
    if (!this.#closed) {
      this.#closed = true;
      this.onclose?.();
    }
    await ended;
  }

  #read(line: string): void {
    try {
      this.onmessage?.(deserializeMessage(line));
    } catch (error) {
      this.#log(`[Skipped a line on stdout that is not JSON-RPC: ${messageOf(error).slice(0, 120)}]\n`);
    }
  }
}
