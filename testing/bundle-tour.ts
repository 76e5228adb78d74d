// Uses a built or installed `coppice` so that it loads, and puts to work, everything that it loads on first use.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { SessionEvent } from '#shared/events.ts';
import { INNER_HOST, listen, startCompanyNetwork } from './company-network.ts';
import { startScriptedMcp } from './mcp-servers.ts';
import { pdf, png } from './media-files.ts';
import { type makeScratch, put } from './scratch.ts';
import { call, delegate, say, startModel } from './scripted-model.ts';

interface Tourist {
  /** The program and its first arguments. */
  command: string[];
  env: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
  /** Called once the scratch folders are filled. */
  handOver?(): Promise<unknown>;
}

const RUSSIAN = 'Съешь же ещё этих мягких французских булок, да выпей чаю. ';
const inWindows1251 = (text: string) =>
  Buffer.from(
    [...text].map((char) => (char === 'ё' ? 0xb8 : char > '~' ? char.charCodeAt(0) - 0x350 : char.charCodeAt(0))),
  );

export async function tourBundle(scratch: ReturnType<typeof makeScratch>, tourist: Tourist) {
  const model = await startModel();
  const network = await startCompanyNetwork(scratch.root, model.url);
  const mcp = await startScriptedMcp({});
  const site = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html; charset=windows-1251' }).end(inWindows1251('<h1>Чай</h1>')),
  );
  const [program = '', ...first] = tourist.command;
  const env = {
    ...tourist.env,
    COPPICE_HOME: scratch.home,
    OPENAI_BASE_URL: `https://${INNER_HOST}/v1`,
    HTTP_PROXY: network.proxy,
    HTTPS_PROXY: network.proxy,
    NODE_EXTRA_CA_CERTS: network.certificate,
  };
  const coppice = (...args: string[]) =>
    promisify(execFile)(program, [...first, ...args], { ...tourist, env, cwd: scratch.project, maxBuffer: 2 ** 26 });

  const stops: [tool: string, args: object, expected: RegExp][] = [
    ['read_file', { path: 'old.txt' }, /французских булок/],
    ['read_file', { path: 'tall.png' }, /scaled from 3×3000 to 2×2000/],
    ['read_file', { path: 'paper.pdf' }, /In print/],
    ['search_code', { pattern: 'needle' }, /hay\.txt/],
    ['shell', { command: 'echo one && touch forbidden' }, /rule/],
    ['web_fetch', { url: `http://127.0.0.1:${await listen(site)}/` }, /^# Чай$/],
    ['web_fetch', { url: `http://${INNER_HOST}/` }, /from the proxy/],
    ['mcp__shop__hello', {}, /^ran hello$/],
  ];
  scratch.put('old.txt', inWindows1251(RUSSIAN.repeat(3)));
  scratch.put(
    'tall.png',
    png(3, 3000, () => Buffer.alloc(9)),
  );
  scratch.put('paper.pdf', pdf(['In print']));
  scratch.put('hay.txt', 'needle');
  const agent = (name: string, tools: string) =>
    put(join(scratch.home, 'agents', `${name}.md`), `---\ndescription: Reads.\ntools:${tools}\n---\nRead.`);
  agent('mapped', ' { write: false }');
  agent('listed', '\n  - Read\n  # - Bash');
  scratch.configure({
    model: 'gpt-4o',
    permissions: { rules: [{ action: 'deny', command: 'touch *' }] },
    mcpServers: { shop: { url: mcp.url } },
    externalAgents: { twin: { command: program, args: [...first, 'acp'] } },
  });
  const children = ['mapped', 'listed', 'twin'];
  const steps = [
    ...stops.map(([tool, args]) => call([tool, args])),
    call(...children.map((name) => delegate(name, name))),
    call(['wait_agents', {}]),
  ];
  model.script(({ who, step }) => (who === 'lead' ? steps[step] : say(`${who} is here.`)));
  await tourist.handOver?.();

  try {
    const { stdout } = await coppice('run', '--auto', '--json', 'Begin.');
    const events = stdout
      .trim()
      .split('\n')
      .map((line): SessionEvent => JSON.parse(line));
    const outputs = events.flatMap((event) => (event.type === 'result' ? event.result.output : []));
    for (const [at, [, , expected]] of stops.entries()) assert.match(outputs[at] ?? '', expected);
    for (const name of children) assert.match(model.of('lead').at(-1)?.heard ?? '', RegExp(`${name} is here`));
    const has = (who: string) =>
      ['read_file', 'write_file', 'shell'].filter((tool) => model.of(who)[0]?.tools.includes(tool));
    assert.deepEqual([has('mapped'), has('listed')], [['read_file', 'shell'], ['read_file']]);
    assert.ok(
      events.some((event) => event.type === 'usage' && event.usage.usd > 0),
      'The catalogue gave no price.',
    );

    env.HTTPS_PROXY = network.socks;
    model.script([say('Through SOCKS.')]);
    assert.equal((await coppice('run', 'Again.')).stdout, 'Through SOCKS.\n');

    await assert.rejects(coppice('no-such-folder'), /no-such-folder/);
    await coppice('run', '--demo');
  } finally {
    for (const server of [model, network, mcp, site]) server.close();
  }
}
