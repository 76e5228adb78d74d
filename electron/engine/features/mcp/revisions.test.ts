// Roots, prompts and a server's questions, under the revision with a handshake and the one without.
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { acceptedContent, createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { z } from 'zod';
import type { Answer } from '#shared/requests.ts';
import { listen } from '#testing/company-network.ts';
import { everything } from '#testing/mcp-servers.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

async function answer(rig: Rig, words: string | RegExp, given: Answer) {
  await expect.poll(() => rig.requests()).toMatchObject([{ question: expect.stringMatching(words) }]);
  await rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer: given });
}
const reply = (text: string): Answer => ({ kind: 'reply', text });

function shop() {
  const server = new McpServer({ name: 'shop', version: '1' });
  const requestedSchema = z.object({ count: z.int().min(1).max(9), gift: z.boolean(), note: z.string().optional() });
  const region = z.string().meta({ 'x-mcp-header': 'Region' });
  server.registerTool('order', { inputSchema: z.object({ region }) }, (input, { mcpReq }) => {
    const form = acceptedContent(mcpReq.inputResponses, 'form');
    if (form) return { content: [{ type: 'text', text: JSON.stringify({ ...input, ...form }) }] };
    return inputRequired({
      inputRequests: { form: inputRequired.elicit({ message: 'What is the order?', requestedSchema }) },
    });
  });
  server.registerPrompt('review', { argsSchema: z.object({ who: z.string(), what: z.string() }) }, ({ who, what }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Ask ${who} about ${what}.` } }],
  }));
  return server;
}

async function startStatelessShop() {
  const handler = createMcpHandler(shop, { legacy: 'reject' });
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = (await text(request)) || undefined;
    const answered = await handler.fetch(
      new Request('http://localhost/mcp', { method, headers: headers as never, body }),
    );
    response.writeHead(answered.status, Object.fromEntries(answered.headers));
    Readable.from(answered.body ?? []).pipe(response);
  });
  server.unref();
  return `http://127.0.0.1:${await listen(server)}/mcp`;
}

test('a server of the stateless revision is used, and its form is filled in through Needs you', async () => {
  const rig = await startRig({ ...AUTO, mcpServers: { shop: { url: await startStatelessShop() } } });
  rig.model.script([call(['mcp__shop__order', { region: 'north' }])]);
  const id = await rig.start();
  await answer(rig, /shop asks: What is the order\?\n\n1 of 3\. count \(from 1, up to 9\)/, reply('12'));
  await answer(rig, 'not something that this field can hold', reply('3'));
  await answer(rig, 'gift', reply('yes'));
  await answer(rig, 'note', reply('Leave it out'));
  await rig.idle(id);
  expect(JSON.parse(rig.model.requests[1]?.results[0] ?? '')).toEqual({ region: 'north', count: 3, gift: true });
});

test('its prompts are slash commands, and a missing argument is named', async () => {
  const rig = await startRig({ mcpServers: { shop: { url: await startStatelessShop() } } });
  expect(await rig.call('mcp.commands', { project: rig.project })).toMatchObject([
    { name: 'shop:review', argumentHint: '<who> <what>' },
  ]);
  await rig.run('/shop:review "the buyer" late orders');
  expect(rig.model.requests[0]?.heard).toContain('Ask the buyer about late orders.');
  await expect(rig.run('/shop:review Ann')).rejects.toThrow('needs what');
});

test('the reference server is told the project as its root, and its question can be declined or stopped', async () => {
  const rig = await startRig(AUTO);
  rig.configure({ model: 'scripted', ...AUTO, mcpServers: { all: everything(`${rig.root}/pids`) } });
  const asking = call(['mcp__all__trigger-elicitation-request', {}]);
  rig.model.script([call(['mcp__all__get-roots-list', {}]), asking, asking]);
  const id = await rig.start();
  await answer(rig, 'The MCP server all asks', { kind: 'deny' });
  await expect.poll(() => rig.model.requests.length === 3 && rig.requests().length).toBe(1);
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect(rig.requests()).toEqual([]);
  expect(rig.model.requests.flatMap(({ results }) => results)).toEqual([
    expect.stringContaining(pathToFileURL(rig.project).href),
    expect.stringContaining('declined'),
  ]);
});
