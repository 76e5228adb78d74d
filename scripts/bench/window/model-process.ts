// A streaming Chat Completions endpoint, in a process of its own so that it delays no measurement. A token is a word.
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../model-server.ts';
import { FILES, type Order, TOKENS_A_SECOND } from './model.ts';
import { PERIOD, wordAt } from './prose.ts';

const steps = new Map<string, number>();
let working = false;
let tokens = 0;
let dictation: ServerResponse | undefined;

function write(response: ServerResponse, delta: object, finish: string | null = null, usage?: object): void {
  response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }], usage })}\n\n`);
}

function end(response: ServerResponse, words: number, calls: Call[] = []): void {
  const toolCalls = calls.map(([name, args], index) => ({
    index,
    id: crypto.randomUUID(),
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  }));
  if (calls.length > 0) write(response, { tool_calls: toolCalls });
  write(response, {}, calls.length > 0 ? 'tool_calls' : 'stop', { prompt_tokens: 1000, completion_tokens: words });
  response.end('data: [DONE]\n\n');
}

/** Each token is a write of its own at its own time. One that is late does not hold back the next. */
async function stream(response: ServerResponse, words: Iterable<string>, perSecond: number): Promise<number> {
  const start = performance.now();
  let count = 0;
  for (const content of words) {
    const early = start + (++count * 1000) / perSecond - performance.now();
    if (early > 0) await sleep(early);
    write(response, { content });
    tokens++;
  }
  return count;
}

/** Speaks for about six seconds, reads a file, and goes on so until told to report. */
async function work(response: ServerResponse, name: string, step: number): Promise<void> {
  function* words(): Iterable<string> {
    // First replies differ in length, or all the agents would take their steps together.
    const length = step === 0 ? 10 + Math.random() * PERIOD : PERIOD;
    for (let at = 0; at < length && (working || at === 0); at++) yield wordAt(at, name);
  }
  const count = await stream(response, words(), TOKENS_A_SECOND);
  end(response, count, working ? [['read_file', { path: `f${step % FILES}.ts` }]] : []);
}

const server = createServer(async (request, response) => {
  const body = await buffer(request);
  if (request.method !== 'POST') return void response.end('{"data":[{"id":"m"}]}');
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const mark = body.includes('"tools"') ? body.indexOf('%%') : -1;
  const [, role, name = '', width] = /^%%(\w+) (\w+) ?(\d*)/.exec(body.toString('utf8', mark, mark + 60)) ?? [];
  const step = steps.get(name) ?? 0;
  steps.set(name, step + 1);
  if (role === 'work') return work(response, name, step);
  if (role === 'dictate') {
    dictation = response;
    return;
  }
  write(response, { content: 'Noted.' });
  if (role !== 'lead' || step > 0) return end(response, 1);
  working = true;
  const children = Array.from({ length: Number(width) }, (_, index) => `${name}n${index}x`);
  return end(
    response,
    1,
    children.map((child) => ['subagent', { agent: 'general', description: child, prompt: `%%work ${child}` }]),
  );
});

process.on('message', async (order: Order) => {
  if (order.type === 'report') working = false;
  if (order.type === 'dictate') {
    while (!dictation) await sleep(10);
    await stream(dictation, order.words, order.perSecond);
  }
  if (order.type === 'end-dictation' && dictation) {
    end(dictation, 0);
    dictation = undefined;
  }
  process.send?.(tokens);
});
process.on('disconnect', () => process.exit());
server.listen(0, '127.0.0.1', 1024, () => process.send?.((server.address() as AddressInfo).port));
