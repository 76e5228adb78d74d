// A lead and three subagents, through real llama.cpp and LiteLLM.
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Fault } from '#shared/errors.ts';
import { listen } from '#testing/company-network.ts';
import { ANSWER, OPENING, RECORDINGS, REPORT, TASKS, TREES } from '#testing/real-job.ts';
import { makeScratch, put } from '#testing/scratch.ts';
import { confirm } from '../trial.ts';
import { runCoppice } from './run-coppice.ts';
import { DUMMY_KEY, LITELLM_URL, LLAMA_URL, startLiteLlm, startLlama } from './servers.ts';
import { type Line, writeTinyModel } from './tiny-model.ts';

const ROUTES = [
  { server: 'llama', url: LLAMA_URL, api: 'chat', model: 'tiny' },
  { server: 'llama', url: LLAMA_URL, api: 'responses', model: 'tiny' },
  { server: 'llama', url: LLAMA_URL, api: 'anthropic', model: 'tiny' },
  { server: 'litellm', url: LITELLM_URL, api: 'chat', model: 'chat' },
  { server: 'litellm', url: LITELLM_URL, api: 'anthropic', model: 'anthropic' },
];

const call = (name: string, args: object): string =>
  `\n<tool_call>\n{"name": "${name}", "arguments": ${JSON.stringify(args)}}\n</tool_call>`;

/** Each cue comes from an earlier step, so the job ends only if calls, results and reports all reach the model. */
const LINES: Line[] = [
  { text: OPENING + TASKS.map((task) => call('subagent', task)).join('') },
  { cue: 'SURVEY', text: `Opening the list.${call('read_file', { path: 'trees.txt' })}` },
  { cue: TREES, text: REPORT },
  { cue: 'DELEGATING', text: `Now to hear from them all.${call('wait_agents', {})}` },
  { cue: 'COUNTED', text: ANSWER },
];

/** Passes everything on untouched, and keeps the replies. */
async function startRecorder(url: string): Promise<{ origin: string; streams: string[]; close(): void }> {
  const streams: string[] = [];
  const server = createServer((request, response) => {
    const { method, headers } = request;
    const onward = forward(url + request.url, { method, headers }, async (answer) => {
      const body = await text(answer);
      if (answer.headers['content-type']?.includes('event-stream')) streams.push(body);
      response.writeHead(answer.statusCode ?? 502, answer.headers).end(body);
    });
    pipeline(request, onward, (error) => error && response.destroy());
  });
  return {
    origin: `http://127.0.0.1:${await listen(server)}`,
    streams,
    close: () => server.close().closeAllConnections(),
  };
}

async function runJob(name: string, url: string, api: string, model: string): Promise<void> {
  const scratch = makeScratch();
  try {
    scratch.put('trees.txt', `${TREES}\n`);
    scratch.configure({ model: `real/${model}`, providers: { real: { baseURL: `${url}/v1`, api, apiKeyEnv: 'KEY' } } });
    const env = { ...scratch.env, KEY: DUMMY_KEY };
    const { failure, events } = await runCoppice(['Count the trees.'], scratch.project, env);
    if (failure) throw new Fault(`not ok: ${name}: ${failure}`);
    const replies = events.flatMap((event) => (event.type === 'reply' ? [event] : []));
    const children = new Set(
      replies.filter(({ reply }) => reply.text.trim() === REPORT).map(({ sessionId }) => sessionId),
    );
    const troubles = events.filter(
      (event) =>
        (event.type === 'result' && event.result.outcome !== 'ok') ||
        (event.type === 'notice' && event.level !== 'info') ||
        (event.type === 'usage' && event.usage.estimated),
    );
    for (const event of troubles) console.error(JSON.stringify(event));
    confirm(`${name}: the lead starts three subagents in one reply`, replies[0]?.reply.calls.length === TASKS.length);
    confirm(`${name}: each reads the file and reports`, children.size === TASKS.length);
    confirm(`${name}: the lead answers from the reports`, replies.at(-1)?.reply.text.trim() === ANSWER);
    confirm(`${name}: no call fails, nothing warns, and the server counts every token`, troubles.length === 0);
  } finally {
    scratch.remove();
  }
}

export async function runServerJobs(record: boolean): Promise<void> {
  const { root, remove } = makeScratch();
  console.log(`If this fails, the servers' logs stay in ${root}`);
  const file = join(root, 'tiny.gguf');
  writeTinyModel(file, LINES, readFileSync(new URL('./template.jinja', import.meta.url), 'utf8'));
  await Promise.all([startLlama(root, file), startLiteLlm(root)]);
  for (const { server, url, api, model } of ROUTES) {
    const recorder = record ? await startRecorder(url) : undefined;
    await runJob(`${server}, ${api}`, recorder?.origin ?? url, api, model);
    if (!recorder) continue;
    recorder.close();
    put(join(RECORDINGS, `${server}.${api}.calls.sse`), recorder.streams[0] ?? '');
    put(join(RECORDINGS, `${server}.${api}.answer.sse`), recorder.streams.at(-1) ?? '');
  }
  remove();
}
