import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { McpServer } from '@agentclientprotocol/sdk';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { CallResult } from '#shared/calls.ts';
import { traceOf } from '#shared/errors.ts';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Host } from '../../base/host.ts';
import type { Tool } from '../../calls/tool.ts';
import { parametersOf } from '../../providers/tool-schemas.ts';
import type { Run } from '../../sessions/run.ts';
import { LENDER } from './dialects.ts';
import type { PermitDeps } from './permit.ts';
import { lateResult, NO_TURN, STILL_GOING } from './prompts.ts';
import type { Recorder } from './recorder.ts';

/** MCP clients commonly give up on a call after a minute. */
const ANSWER_SECONDS = 50;
const WAIT_SECONDS = 45;

type Deps = PermitDeps & { host: Pick<Host, 'log'> };

function answerOf({ outcome, output }: CallResult): CallToolResult {
  return { content: [{ type: 'text', text: output }], isError: outcome !== 'ok' };
}

/** An MCP server on loopback, through which one external session calls our tools as our own loop would. */
export class LentTools {
  /** The turn in progress. */
  borrower: { run: Run; recorder: Recorder } | undefined;
  /** The agent has come for the tools. */
  reached = false;
  readonly tools: readonly Tool[];
  readonly #deps: Deps;
  readonly #instructions: string;
  /** Any process on this machine can reach the port. */
  readonly #authorization = `Bearer ${randomUUID()}`;
  readonly #http = createServer((request, response) => {
    this.#serve(request, response).catch((error: unknown) => this.#deps.host.log('warn', traceOf(error)));
  });
  readonly #open = new Set<Promise<unknown>>();

  constructor(deps: Deps, tools: readonly Tool[], instructions: string) {
    this.#deps = deps;
    this.tools = tools;
    this.#instructions = instructions;
  }

  async listen(): Promise<McpServer> {
    await once(this.#http.listen(0, '127.0.0.1'), 'listening');
    const { port } = this.#http.address() as AddressInfo;
    const headers = [{ name: 'Authorization', value: this.#authorization }];
    return { type: 'http', name: LENDER, url: `http://127.0.0.1:${port}/mcp`, headers };
  }

  /** Resolves when every call has its result. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#open);
  }

  close(): void {
    this.#http.close().closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.headers.authorization !== this.#authorization) return void response.writeHead(403).end();
    if (request.method !== 'POST') return void response.writeHead(405).end();
    this.reached = true;
    const about = { name: LENDER, version: manifest.version };
    const server = new Server(about, { capabilities: { tools: {} }, instructions: this.#instructions });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: this.tools.map((tool) => ({
        name: tool.name,
        description: tool.description,
        inputSchema: { ...parametersOf(tool), type: 'object' as const },
        // Otherwise Claude Code hides them until its model searches for them.
        _meta: { 'anthropic/alwaysLoad': true },
      })),
    }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) =>
      answerOf(await this.#call(params.name, params.arguments ?? {}, signal)),
    );
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }

  /** A result that the agent no longer waits for, as after a slow approval or a cancelled turn, becomes a message. */
  #call(name: string, given: object, hungUp: AbortSignal): Promise<CallResult> {
    if (!this.borrower) return Promise.resolve(NO_TURN);
    const { pipeline, store } = this.#deps;
    const { run, recorder } = this.borrower;
    const args = name === 'wait_agents' ? { ...given, seconds: WAIT_SECONDS } : given;
    const order = recorder.lend(name, args);
    return new Promise((answer, fail) => {
      let late = false;
      const timer = setTimeout(() => {
        late = true;
        answer(STILL_GOING);
      }, ANSWER_SECONDS * 1000);
      const withResult = (): void => {
        const result = store.log.last(run.session.id, ['result'])?.result ?? NO_TURN;
        const unheard = late || hungUp.aborted || this.borrower?.recorder !== recorder;
        if (unheard && !run.signal.aborted) run.post(lateResult(name, result));
        store.afterCommit(() => answer(result));
        recorder.showDoing();
      };
      const call = pipeline.run(run, { ...order, tools: this.tools, withResult }).catch(fail);
      this.#open.add(call);
      void call.then(() => [clearTimeout(timer), this.#open.delete(call)]);
    });
  }
}
