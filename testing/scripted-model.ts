// A Chat Completions endpoint on loopback that answers from a script, and refuses the histories that real providers refuse.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface WireMessage {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface Asked {
  /** The first `@name` in the conversation's user turns; `aside` for a request without tools. */
  who: string;
  /** How many replies the history holds, so a retry or a restart sees the same step. */
  step: number;
  body: { messages: WireMessage[]; tools?: { function: { name: string } }[]; [field: string]: unknown };
  tools: string[];
  /** All user turns and tool results. */
  heard: string;
  /** The results of the latest calls. */
  results: string[];
}

export type Answer = (response: ServerResponse) => void;
export type Script = (asked: Asked) => Answer | undefined | Promise<Answer | undefined>;

export const textOf = ({ content }: WireMessage) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

export const chunk = (delta: object, finish: string | null = null) => ({
  choices: [{ index: 0, delta, finish_reason: finish }],
});

export const usage = (input = 100, output = 10) => ({
  choices: [],
  usage: { prompt_tokens: input, completion_tokens: output },
});

export const frame = (data: object | string) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

export const frames =
  (...all: (object | string)[]): Answer =>
  (response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(all.map(frame).join(''));

export const say = (text: string) => frames(chunk({ content: text }), chunk({}, 'stop'), usage(), '[DONE]');

let minted = 0;

/** Each call is `[tool, arguments]`. */
export const call = (...calls: [string, object][]) =>
  frames(
    ...calls.map(([name, args], index) =>
      chunk({ tool_calls: [{ index, id: `call_${++minted}`, function: { name, arguments: JSON.stringify(args) } }] }),
    ),
    chunk({}, 'tool_calls'),
    usage(),
    '[DONE]',
  );

/** A `subagent` call whose child is known to the script as `name`. */
export const delegate = (name: string, agent = 'general', more: object = {}): [string, object] => [
  'subagent',
  { agent, description: `Task ${name}`, prompt: `@${name} Do your part.`, ...more },
];

export const refuse =
  (status: number, message: string, headers: Record<string, string> = {}): Answer =>
  (response) =>
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify({ error: { message } }));

/** Holds replies back: a script awaits `opened`, and the test calls `open`. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Lets nobody pass until `count` have arrived, so work done in turn can never get through. */
export function barrier(count: number) {
  const { opened, open } = gate();
  let arrived = 0;
  return () => {
    if (++arrived === count) open();
    return opened;
  };
}

function flawIn(messages: WireMessage[]) {
  if (messages.findLastIndex(({ role }) => role === 'system') > 0) return 'a system message is not first';
  if (messages.at(-1)?.role === 'assistant') return 'the history ends with a reply';
  const ids = new Set<string>();
  const awaited: string[] = [];
  for (const message of messages) {
    if (message.role === 'tool') {
      if (awaited.shift() !== message.tool_call_id) return `the result of ${message.tool_call_id} is out of place`;
      continue;
    }
    if (awaited.length > 0) break;
    for (const { id, function: called } of message.tool_calls ?? []) {
      if (!id || !called.name || ids.has(id)) return `the call "${id}" is nameless or repeated`;
      try {
        JSON.parse(called.arguments);
      } catch {
        return `the arguments of ${id} are not JSON`;
      }
      ids.add(id);
      awaited.push(id);
    }
  }
  return awaited.length > 0 ? `${awaited[0]} has no result` : undefined;
}

function read(body: Asked['body']): Asked {
  const { messages } = body;
  const tools = (body.tools ?? []).map((tool) => tool.function.name);
  const texts = (from: WireMessage[], ...roles: string[]) =>
    from.filter(({ role }) => roles.includes(role)).map(textOf);
  const name = /(?:^|\s)@([\w.-]*\w)/.exec(texts(messages, 'user').join('\n'))?.[1];
  return {
    who: tools.length > 0 ? (name ?? 'lead') : 'aside',
    step: texts(messages, 'assistant').length,
    body,
    tools,
    heard: texts(messages, 'user', 'tool').join('\n'),
    results: texts(messages.slice(messages.findLastIndex((message) => message.tool_calls) + 1), 'tool'),
  };
}

/** Where the script has no answer, the model says "Done.". A conversation with no `@name` is the `lead`. */
export async function startModel(first: Script = () => undefined) {
  let script = first;
  const requests: Asked[] = [];
  const flaws: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') {
      response.writeHead(200, { 'content-type': 'application/json' }).end('{"data":[{"id":"scripted"}]}');
      return;
    }
    const body = (await json(request).catch(() => undefined)) as Asked['body'] | undefined;
    if (!body) return;
    const flaw = flawIn(body.messages);
    if (flaw) {
      flaws.push(flaw);
      return refuse(400, flaw)(response);
    }
    const asked = read(body);
    requests.push(asked);
    ((await script(asked)) ?? say('Done.'))(response);
  });
  await once(server.listen(0, '127.0.0.1', 1024), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    /** Why histories were refused. */
    flaws,
    of: (who: string) => requests.filter((asked) => asked.who === who),
    /** Takes a function, or the lead's answers in order. */
    script(next: Script | Answer[]) {
      script = Array.isArray(next) ? ({ who, step }) => (who === 'lead' ? next[step] : undefined) : next;
    },
    close: () => server.close().closeAllConnections(),
  };
}
