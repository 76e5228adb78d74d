// The APIs of Anthropic, OpenAI and Google on loopback, for real agents to take their next steps from.
import { createServer, type ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { TOKENS } from '#testing/agent-job.ts';
import { blockEvents, type Content } from '#testing/anthropic-events.ts';
import { listen } from '#testing/company-network.ts';
import { itemEvents, responseOf } from '#testing/responses-events.ts';
import { refuse } from '#testing/scripted-model.ts';

/** A tool that takes free text has a string for its `input`. */
export interface ToolUse {
  name: string;
  namespace?: string;
  input: object | string;
}

export interface Reply {
  text?: string;
  uses?: ToolUse[];
  /** Fails the request with status 500 and this message. */
  error?: string;
}

/** A function is given the whole request, and may hold its reply back. */
export type Step = Reply | ((request: string) => Reply | Promise<Reply>);

interface Turn {
  role?: string;
  type?: string;
}

interface Body {
  model?: string;
  tools?: unknown[];
  text?: { format?: object };
  messages?: Turn[];
  input?: Turn[];
  contents?: Turn[];
}

let minted = 0;
const mint = (kind: string): string => `${kind}_${++minted}`;

function anthropicEvents({ text, uses = [] }: Reply, model?: string): object[] {
  const blocks = uses.map(
    ({ name, input }): Content => ({ type: 'tool_use', id: mint('toolu'), name, args: JSON.stringify(input) }),
  );
  if (text) blocks.unshift({ type: 'text', text });
  const usage = {
    input_tokens: TOKENS.input - TOKENS.cached,
    cache_read_input_tokens: TOKENS.cached,
    cache_creation_input_tokens: 0,
    output_tokens: TOKENS.output,
  };
  const message = { id: mint('msg'), type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message },
    ...blocks.flatMap((block, index) => blockEvents(block, index, [1000])),
    { type: 'message_delta', delta: { stop_reason: uses.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function openAiEvents({ text, uses = [] }: Reply): object[] {
  const items: Parameters<typeof responseOf>[0] = uses.map(({ input, ...tool }) => {
    const call = { ...tool, id: mint('fc'), call_id: mint('call') };
    return typeof input === 'string'
      ? { ...call, type: 'custom_tool_call', input }
      : { ...call, type: 'function_call', arguments: JSON.stringify(input) };
  });
  if (text) {
    const content = [{ type: 'output_text' as const, text, annotations: [] }];
    items.unshift({ type: 'message', id: mint('msg'), role: 'assistant', status: 'completed', content });
  }
  const usage = {
    input_tokens: TOKENS.input,
    input_tokens_details: { cached_tokens: TOKENS.cached },
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    ...items.flatMap((item, index) => itemEvents(item, index, [1000])),
    { type: 'response.completed', response: { ...responseOf(items), id: mint('resp'), usage } },
  ];
}

function googleEvents({ text, uses = [] }: Reply): object[] {
  const parts = [
    ...(text ? [{ text }] : []),
    ...uses.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
  const usageMetadata = {
    promptTokenCount: TOKENS.input,
    cachedContentTokenCount: TOKENS.cached,
    candidatesTokenCount: TOKENS.output,
    totalTokenCount: TOKENS.input + TOKENS.output,
  };
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
}

const FORMATS: [RegExp, (reply: Reply, model?: string) => object[]][] = [
  [/\/v1\/messages(\?|$)/, anthropicEvents],
  [/\/v1\/responses$/, openAiEvents],
  [/:streamGenerateContent/, googleEvents],
];

function stream(response: ServerResponse, events: object[]): void {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events)
    response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  response.end();
}

/** The prompt that the model was given last. A request for a title or the like works on none. */
function promptIn(body: Body, prompts: string[]): string | undefined {
  if (!body.tools?.length || body.text?.format) return undefined;
  const turns = body.messages ?? body.input ?? body.contents ?? [];
  const given = JSON.stringify(turns.filter(({ role, type }) => role === 'user' || type === 'agent_message'));
  return prompts.find((prompt) => given.includes(prompt));
}

/** `scripts` holds the steps that follow each prompt. The last one is repeated for as long as the agent asks. */
export async function startApis(scripts: Record<string, Step[]>): Promise<{ origin: string; close(): void }> {
  const left = new Map(Object.entries(scripts).map(([prompt, steps]) => [prompt, [...steps]]));
  const server = createServer(async (request, response) => {
    const [, eventsOf] = FORMATS.find(([path]) => path.test(request.url ?? '')) ?? [];
    const raw = await readText(request);
    if (!eventsOf) return refuse(404, 'Not Found')(response);
    const body: Body = JSON.parse(raw);
    const steps = left.get(promptIn(body, [...left.keys()]) ?? '') ?? [];
    const step = (steps.length > 1 ? steps.shift() : steps[0]) ?? { text: 'Done.' };
    const reply = typeof step === 'function' ? await step(raw) : step;
    if (reply.error) refuse(500, reply.error)(response);
    else stream(response, eventsOf(reply, body.model));
  });
  return { origin: `http://127.0.0.1:${await listen(server)}`, close: () => server.close().closeAllConnections() };
}
