import { setTimeout as sleep } from 'node:timers/promises';
import { newId } from '../../base/ids.ts';
import { readHistory } from './history.ts';
import type { Move } from './moves.ts';
import { nextMove, type Setting } from './story.ts';

/** In the window the story is told at a pace that can be followed. */
const THINK_MS = 500;
const WORD_MS = 20;

function frame(delta: object, finish: string | null = null): string {
  return `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;
}

async function* framesOf({ text, calls = [] }: Move, pause: (ms: number) => Promise<void>): AsyncGenerator<string> {
  await pause(THINK_MS);
  for (const content of text.match(/\s*\S+/g) ?? []) {
    yield frame({ content });
    await pause(WORD_MS);
  }
  for (const [index, [name, args]] of calls.entries()) {
    yield frame({ tool_calls: [{ index, id: newId('call'), function: { name, arguments: JSON.stringify(args) } }] });
  }
  yield `${frame({}, calls.length > 0 ? 'tool_calls' : 'stop')}data: [DONE]\n\n`;
}

/** Answers a Chat Completions request from the script, as a stream like any provider's. */
export function answer({ body, signal }: RequestInit, setting: Setting): Response {
  const pause = async (ms: number): Promise<void> => {
    if (setting.attended) await sleep(ms, undefined, { signal: signal ?? undefined });
  };
  const frames = framesOf(nextMove(readHistory(String(body)), setting), pause);
  const stream = new ReadableStream<Uint8Array>({
    pull: async (controller) => {
      const next = await frames.next();
      if (next.done) controller.close();
      else controller.enqueue(Buffer.from(next.value));
    },
  });
  return new Response(stream, { headers: { 'content-type': 'text/event-stream' } });
}
