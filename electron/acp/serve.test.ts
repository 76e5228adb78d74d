import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import * as acp from '@agentclientprotocol/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '#testing/external-agents.ts';
import { everything } from '#testing/mcp-servers.ts';
import { after, edit, initRepository, inTurns, isolate, shell, waitAgents, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { makeScratch } from '#testing/scratch.ts';
import { barrier, call, delegate, gate, refuse, say, startModel } from '#testing/scripted-model.ts';
import { identify } from '../engine/base/process-identity.ts';

/** An editor, made of the SDK's own client. However a test ends, all that reached it must have been protocol. */
async function startEditor(settings: object = {}) {
  const scratch = makeScratch();
  const model = await startModel();
  scratch.configure({ model: 'scripted', ...settings });
  const env = { ...scratch.env, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'sk-test-0123456789' };
  const quits: (() => Promise<unknown>)[] = [];
  let stdout = '';
  onTestFinished(async () => {
    for (const quit of quits) await quit();
    model.close();
    scratch.remove();
    for (const line of stdout.trimEnd().split('\n')) expect(JSON.parse(line).jsonrpc).toBe('2.0');
    expect(model.flaws).toEqual([]);
  });

  async function connect(...flags: string[]) {
    const child = spawn(process.execPath, [CLI, 'acp', ...flags], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    const exited = once(child, 'exit');
    const quit = () => child.stdin.end() && exited;
    quits.push(quit);
    child.stdout.on('data', (chunk) => {
      stdout += chunk;
    });
    const updates: acp.SessionUpdate[] = [];
    const questions: (acp.RequestPermissionRequest & { choose(optionId: string): void })[] = [];
    const input = Readable.toWeb(child.stdout.pipe(new PassThrough())) as ReadableStream<Uint8Array>;
    const { agent } = acp
      .client({ name: 'editor' })
      .onNotification('session/update', ({ params }) => void updates.push(params.update))
      .onRequest('session/request_permission', async ({ params }) => {
        const optionId = await new Promise<string>((choose) => questions.push({ ...params, choose }));
        return { outcome: { outcome: 'selected', optionId } };
      })
      .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), input));
    await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
    return {
      agent,
      updates,
      questions,
      quit,
      open: (mcpServers: acp.McpServer[] = []) => agent.request('session/new', { cwd: scratch.project, mcpServers }),
      prompt: async (sessionId: string, text: string) =>
        (await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })).stopReason,
      words: (kind: 'agent_message_chunk' | 'user_message_chunk') =>
        updates
          .map((one) => (one.sessionUpdate === kind && one.content.type === 'text' ? one.content.text : ''))
          .join(''),
      /** Each tool call as the editor would show it now. */
      calls() {
        const calls = new Map<string, acp.ToolCallUpdate>();
        for (const one of updates)
          if ('toolCallId' in one) calls.set(one.toolCallId, { ...calls.get(one.toolCallId), ...one });
        return [...calls.values()];
      },
    };
  }
  return { ...scratch, model, connect, wire: () => stdout.split('\n') };
}

const text = (words: unknown) => [{ type: 'content', content: { type: 'text', text: words } }];

test('four children meet at a barrier and show their progress, results keep call order, and the prompt outlasts them', async () => {
  const { model, connect, put } = await startEditor();
  put('a.txt', 'first file');
  put('b.txt', 'second file');
  const [meet, finish] = [barrier(4), gate()];
  const read = (path: string): [string, object] => ['read_file', { path }];
  const opening = call(delegate('a'), read('a.txt'), delegate('b'), delegate('c'), read('b.txt'), delegate('d'));
  model.script(async ({ who, step, heard }) => {
    if (who === 'lead') return step === 0 ? opening : say(heard.split('</report>').length > 4 ? 'All in.' : 'Waiting.');
    await meet();
    await finish.opened;
    return say(`Part ${who}.`);
  });
  const editor = await connect();
  const { sessionId } = await editor.open();
  const prompt = editor.prompt(sessionId, 'Split it.');
  const children = () => editor.calls().filter(({ kind }) => kind === 'think');
  const names = ['a', 'b', 'c', 'd'];
  await expect
    .poll(children)
    .toMatchObject(names.map((name) => ({ title: `Task ${name}`, status: 'in_progress', content: text('Thinking') })));
  await expect.poll(() => editor.words('agent_message_chunk')).toBe('Waiting.');
  finish.open();

  expect(await prompt).toBe('end_turn');
  expect(editor.words('agent_message_chunk')).toMatch(/All in\.$/);
  expect(children()).toMatchObject(names.map((name) => ({ status: 'completed', content: text(`Part ${name}.`) })));
  const expected = ['Started', 'first file', 'Started', 'Started', 'second file', 'Started'];
  expect(model.of('lead')[1]?.results).toEqual(expected.map((words) => expect.stringContaining(words)));
});

test("a child's approval reaches the client, a second process cannot take over, and cancel ends the whole tree but not the session", async () => {
  const { model, connect, has, read, project } = await startEditor();
  const sleep = 'echo $$ > pid.tmp; mv pid.tmp pid; sleep 600';
  model.script(
    inTurns({
      lead: [call(delegate('kid')), waitAgents(), say('Here again.')],
      kid: [call(delegate('grandkid')), shell('touch refused'), after(() => gate().opened)],
      grandkid: [shell(sleep)],
    }),
  );
  const editor = await connect();
  const { sessionId } = await editor.open();
  const prompt = editor.prompt(sessionId, 'Go deep.');
  for (const at of [0, 1]) {
    await expect.poll(() => editor.questions).toHaveLength(at + 1);
    const question = editor.questions[at];
    question?.choose(question.toolCall.title === `Task grandkid: Run ${sleep}` ? 'allow' : 'deny');
  }
  await expect.poll(() => has('pid') && model.of('kid').length).toBe(3);

  const rival = await connect();
  await rival.agent.request('session/load', { sessionId, cwd: project, mcpServers: [] });
  await expect(rival.prompt(sessionId, 'Mine now.')).rejects.toThrow(/another Coppice process/i);

  await editor.agent.notify('session/cancel', { sessionId });
  expect(await prompt).toBe('cancelled');
  expect([identify(Number(read('pid'))), has('refused')]).toEqual([undefined, false]);
  expect(editor.calls().filter(({ status }) => status === 'pending' || status === 'in_progress')).toEqual([]);
  const asked = model.requests.length;
  expect(await editor.prompt(sessionId, 'Still there?')).toBe('end_turn');
  expect(model.requests.slice(asked).map(({ who }) => who)).toEqual(['lead']);
});

test('slash commands are offered once the editor knows the session, which stays out of the tree until it is used', async () => {
  const { model, connect, put, home, user, wire } = await startEditor();
  put('.coppice/commands/fix.md', '---\ndescription: Fix an issue\nargument-hint: [number]\n---\nFix issue $1.');
  const editor = await connect();
  const [used, unused] = [await editor.open(), await editor.open()];
  const availableCommands = [{ name: 'fix', description: 'Fix an issue', input: { hint: '[number]' } }];
  await expect.poll(() => editor.updates).toMatchObject([{ availableCommands }, { availableCommands }]);
  const firstMention = wire().find((line) => line.includes(used.sessionId));
  expect(JSON.parse(String(firstMention))).toHaveProperty('result');
  await editor.prompt(used.sessionId, '/fix 12');
  expect(model.of('lead')[0]?.heard).toContain('Fix issue 12.');

  await editor.quit();
  const window = await startRig({}, { folders: { config: home, data: home, user } });
  expect([used, unused].map(({ sessionId }) => window.session(sessionId).archived)).toEqual([undefined, true]);
});

test("a selection keeps its lines, an image is retold, and the checks' verdict is shown whatever the model claims", async () => {
  const { model, connect, path, project, ...scratch } = await startEditor({ checks: ['ls good.txt'] });
  initRepository({ ...scratch, path }, { 'a.txt': 'one\n' });
  const kid = [write('good.txt', 'good\n')];
  model.script(inTurns({ lead: [isolate('kid'), waitAgents(), edit('a.txt', 'one', 'two'), say('All pass.')], kid }));
  const editor = await connect('--auto');
  const { sessionId } = await editor.open();
  const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' } as const;
  const selection = { type: 'resource_link', name: 'a.txt', uri: `${pathToFileURL(path('a.txt'))}#L1:1` } as const;
  await editor.agent.request('session/prompt', { sessionId, prompt: [selection, image] });
  expect(model.of('lead')[0]?.heard).toContain(`${path('a.txt')}#L1:1`);
  expect(editor.calls().at(0)?.title).toBe('Task kid (checks passed)');
  expect(editor.calls().at(-1)).toMatchObject({ title: 'Check failed: ls good.txt', status: 'failed' });

  await editor.agent.request('session/load', { sessionId, cwd: project, mcpServers: [] });
  expect(editor.updates).toContainEqual(expect.objectContaining({ content: image }));
});

test("modes, diffs, plans and the client's MCP servers work, and another process loads the session", async () => {
  const { model, connect, put, path, project, root } = await startEditor({ misspelt: true });
  put('a.txt', 'one\ntwo\n');
  model.script([
    edit('a.txt', 'two', 'three'),
    call(['mcp__all__get-sum', { a: 2, b: 40 }]),
    call(['submit_plan', { summary: 'Count on.', steps: ['Four', 'Five'] }]),
    say('Edited.'),
    say('Remembered.'),
    refuse(401, 'The key has expired.'),
  ]);
  const editor = await connect();
  const { sessionId, modes } = await editor.open([{ name: 'all', ...everything(join(root, 'pids')), env: [] }]);
  const setMode = (modeId: string) => editor.agent.request('session/set_mode', { sessionId, modeId });
  expect(modes?.currentModeId).toBe('edits');
  await expect(setMode('wild')).rejects.toThrow('The modes are plan, ask, edits, sandbox and auto.');
  await setMode('ask');
  const prompt = editor.prompt(sessionId, 'Edit it.');
  const content = [{ type: 'diff', path: path('a.txt'), oldText: 'one\ntwo\n', newText: 'one\nthree\n' }];
  await expect.poll(() => editor.questions[0]?.toolCall.content).toEqual(expect.arrayContaining(content));
  await setMode('auto');
  expect(await prompt).toBe('end_turn');
  const shown = [{ kind: 'edit', status: 'completed', content }, { content: text(expect.stringContaining('42')) }, {}];
  expect(editor.calls()).toMatchObject(shown);
  const plan = editor.updates.find(({ sessionUpdate }) => sessionUpdate === 'plan');
  expect(plan).toMatchObject({ entries: [{ content: 'Four' }, { content: 'Five' }] });
  expect(await editor.quit()).toEqual([0, null]);

  const later = await connect();
  const load = (id: string) => later.agent.request('session/load', { sessionId: id, cwd: project, mcpServers: [] });
  await expect(load('nothing')).rejects.toThrow('not found');
  expect((await load(sessionId)).modes?.currentModeId).toBe('auto');
  expect([later.words('user_message_chunk'), later.words('agent_message_chunk')]).toEqual(['Edit it.', 'Edited.']);
  expect(later.calls()).toMatchObject(shown);
  await later.prompt(sessionId, 'And now?');
  expect(later.words('agent_message_chunk')).toBe('Edited.Remembered.');
  await expect(later.prompt(sessionId, 'Once more.')).rejects.toThrow('The key has expired.');
});
