import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { rethrowBug } from '#shared/errors.ts';

export type Call = [name: string, args: object];

export interface Request {
  /** The first `[as:name]` in the body. A request that offers no tools, such as one for a title, is an `aside`. */
  who: string;
  step: number;
  body: Buffer;
  /** When its first byte arrived. */
  at: number;
}

export interface Exchange {
  who: string;
  at: number;
  repliedAt: number;
}

export interface ModelServer {
  url: string;
  exchanges: Exchange[];
  close(): void;
}

function streamOf(reply: string | Call[], serial: number): string {
  const chunk = (choices: object[], more: object = {}): string =>
    `data: ${JSON.stringify({ id: `r${serial}`, object: 'chat.completion.chunk', created: 1, model: 'm', choices, ...more })}\n\n`;
  const deltas =
    typeof reply === 'string'
      ? [{ content: reply }]
      : reply.map(([name, args], index) => ({
          tool_calls: [
            { index, id: `c${serial}x${index}`, type: 'function', function: { name, arguments: JSON.stringify(args) } },
          ],
        }));
  return [
    ...[{ role: 'assistant' }, ...deltas].map((delta) => chunk([{ index: 0, delta, finish_reason: null }])),
    chunk([{ index: 0, delta: {}, finish_reason: typeof reply === 'string' ? 'stop' : 'tool_calls' }]),
    chunk([], { usage: { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 } }),
    'data: [DONE]\n\n',
  ].join('');
}

/** A Chat Completions endpoint that parses nothing, so that it takes as little of the machine as it can. */
export async function startModelServer(script: (request: Request) => Promise<string | Call[]>): Promise<ModelServer> {
  const exchanges: Exchange[] = [];
  const steps = new Map<string, number>();
  const server = createServer(async (incoming, response) => {
    const at = performance.now();
    const body = await buffer(incoming).catch((error) => rethrowBug(error) ?? Buffer.alloc(0));
    if (incoming.method !== 'POST')
      return void response.writeHead(200, { 'content-type': 'application/json' }).end('{"data":[{"id":"m"}]}');
    const mark = body.indexOf('[as:');
    const name = mark >= 0 && body.includes('"tools"') && /^\w+/.exec(body.toString('utf8', mark + 4, mark + 20))?.[0];
    const who = name || 'aside';
    const step = steps.get(who) ?? 0;
    steps.set(who, step + 1);
    const reply = await script({ who, step, body, at });
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(streamOf(reply, exchanges.length));
    exchanges.push({ who, at, repliedAt: performance.now() });
  });
  await once(server.listen(0, '127.0.0.1', 1024), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    exchanges,
    close: () => server.close().closeAllConnections(),
  };
}
