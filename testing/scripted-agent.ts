// An ACP agent that does what the last `!command` of its prompt says. Its arguments are a log file, then quirks.
import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';

const [log = '', ...quirks] = process.argv.slice(2);
const note = (entry: object) => appendFileSync(log, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const forever = () => new Promise<never>(() => setInterval(() => {}, 1000));
const options: acp.PermissionOption[] = [
  { optionId: 'yes', name: 'Yes', kind: 'allow_once' },
  { optionId: 'no', name: 'No', kind: 'reject_once' },
];
const signedIn = `${log}.signed-in`;
const authMethods: acp.AuthMethod[] = [
  { id: 'browser', name: 'With a browser' },
  { id: 'code', name: 'With a code', type: 'terminal', args: ['login'] },
];
let cancel = new AbortController();
let folder = '';
let stubbornOrder: RegExpExecArray | undefined;

function commands(client: acp.AgentContext, sessionId: string): Record<string, (argument: string) => unknown> {
  const update = (update: acp.SessionUpdate) => client.notify('session/update', { sessionId, update });
  const say = (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const cancelled = async () => cancel.signal.aborted || once(cancel.signal, 'abort');
  const cost = (amount: string) =>
    update({ sessionUpdate: 'usage_update', used: 500, size: 1000, cost: { amount: Number(amount), currency: 'USD' } });
  return {
    say,
    env: (name) => say(`${name} is ${process.env[name]}.`),
    mute: () => console.error('No model is configured.'),
    wait: () => say('Working.').then(cancelled),
    cost: (amount) => cost(amount).then(() => say('Paid.')),
    burn: (amount) => cost(amount).then(cancelled),
    junk() {
      console.error('Debugging is on.');
      console.log('Loaded 3 plugins');
    },
    hang() {
      console.error('Waiting for a lock.');
      return forever();
    },
    async crash() {
      await Promise.all([...'Half done.'].map(say));
      console.error('Out of memory.');
      process.exit(3);
    },
    async run(command) {
      const toolCall = { toolCallId: 'run', title: command, kind: 'execute', rawInput: { command } } as const;
      await update({ sessionUpdate: 'tool_call', ...toolCall });
      const request: acp.RequestPermissionRequest = { sessionId, toolCall, options };
      const { outcome } = await client.request('session/request_permission', request);
      note({ outcome: 'optionId' in outcome ? outcome.optionId : outcome.outcome });
      if (outcome.outcome === 'cancelled') return cancelled();
      const allowed = outcome.optionId === 'yes';
      const rawOutput = allowed ? execSync(command, { cwd: folder, encoding: 'utf8' }) : 'No.';
      const status = allowed ? 'completed' : 'failed';
      await update({ sessionUpdate: 'tool_call_update', toolCallId: 'run', status, rawOutput });
      if (!allowed && quirks.includes('aborting')) return say('Interrupted.').then(() => cancel.abort());
      if (!allowed && quirks.includes('sulking')) return;
      return say(allowed ? 'It ran.' : 'I was refused.');
    },
    async write(name) {
      const diff = { type: 'diff', path: join(folder, name), newText: 'from outside\n' } as const;
      writeFileSync(diff.path, diff.newText);
      const call = { toolCallId: 'write', title: `Write ${name}`, kind: 'edit', status: 'completed' } as const;
      await update({ sessionUpdate: 'tool_call', ...call, content: [diff] });
      await say(`Wrote ${name}.`);
    },
  };
}

if (quirks.includes('login')) {
  console.log('Type the code.');
  const [code] = await once(createInterface(process.stdin), 'line');
  if (code === '1234') writeFileSync(signedIn, '');
  process.exit(code === '1234' ? 0 : 1);
}

note({ started: true });
acp
  .agent({ name: 'scripted' })
  .onRequest('initialize', () =>
    quirks.includes('stuck')
      ? forever()
      : {
          protocolVersion: acp.PROTOCOL_VERSION,
          agentInfo: { name: 'Scripted', version: '1.0' },
          agentCapabilities: { loadSession: !quirks.includes('forgetful') },
          authMethods,
        },
  )
  .onRequest('authenticate', () => {
    throw new acp.RequestError(-32603, 'No browser could be opened.');
  })
  .onRequest('session/new', ({ params }) => {
    if (quirks.includes('signed-out') && !existsSync(signedIn)) throw acp.RequestError.authRequired();
    folder = params.cwd;
    return { sessionId: `s${process.pid}` };
  })
  .onRequest('session/load', async ({ params, client }) => {
    note({ loaded: params.sessionId });
    folder = params.cwd;
    await commands(client, params.sessionId).say?.('Retold from the past.');
    return {};
  })
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    cancel = new AbortController();
    const text = prompt.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
    note({ prompt: text });
    const order = [...text.matchAll(/!(\w+) ?(.*)/g)].at(-1) ?? stubbornOrder;
    if (quirks.includes('stubborn')) stubbornOrder = order;
    const [, name = 'say', argument = 'Carried on.'] = (!text.includes('Carry on from where') && order) || [];
    await commands(client, sessionId)[name]?.(argument);
    return { stopReason: cancel.signal.aborted ? 'cancelled' : 'end_turn' };
  })
  .onNotification('session/cancel', () => cancel.abort())
  .connect(
    acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
  );
