import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startServer } from '#testing/json-server.ts';
import { ANSWER, OPENING, RECORDINGS, TASKS } from '#testing/real-job.ts';
import { startRig } from '#testing/rig.ts';
import type { Answer } from '#testing/scripted-model.ts';

const routes = new Set(readdirSync(RECORDINGS).flatMap((file) => /^(.*)\.\w+\.sse$/.exec(file)?.[1] ?? []));

test.each([...routes])(
  'streams recorded from the real %s start three subagents and end in an answer',
  async (route) => {
    const replay = (_: object, count: number): Answer => {
      const stream = readFileSync(join(RECORDINGS, `${route}.${count === 0 ? 'calls' : 'answer'}.sse`));
      return (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream);
    };
    const { baseURL } = await startServer({
      '/v1/chat/completions': replay,
      '/v1/responses': replay,
      '/v1/messages': replay,
    });
    const rig = await startRig({ providers: { real: { baseURL, api: route.split('.')[1] } } });
    const id = await rig.run('Count the trees.', { model: 'real/tiny' });

    const replies = rig.events(id, 'reply').map(({ reply }) => reply);
    expect(replies[0]?.text.trim()).toBe(OPENING);
    expect(replies[0]?.calls.map(({ name, args }) => [name, JSON.parse(args)])).toEqual(
      TASKS.map((task) => ['subagent', task]),
    );
    expect(replies.at(-1)?.text).toBe(ANSWER);
    expect(rig.events(id, 'notice')).toEqual([]);
    for (const { usage } of rig.events(id, 'usage'))
      expect([usage.estimated, usage.input > 1000]).toEqual([false, true]);
  },
);
