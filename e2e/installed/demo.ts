// The demo through an installed `coppice`, seen from outside as its user would.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { type Browser, chromium, expect, type Page } from '@playwright/test';
import type { SessionEvent } from '#shared/events.ts';
import { callFrom } from '../fixture.ts';

export interface Person {
  cwd: string;
  env: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
}

export async function exec([program = '', ...args]: string[], person: Partial<Person> = {}) {
  return (await promisify(execFile)(program, args, { ...person, maxBuffer: 2 ** 26 })).stdout;
}

/** Search needs the unpacked ripgrep, and a command needs the shell's grammar. */
function expectWorkingTools(events: SessionEvent[]) {
  const calls = events.flatMap((event) => (event.type === 'reply' ? event.reply.calls : []));
  const results = events.flatMap((event) => (event.type === 'result' ? [event] : []));
  for (const tool of ['search_code', 'shell']) {
    const ids = calls.filter(({ name }) => name === tool).map(({ id }) => id);
    const own = results.filter(({ callId }) => ids.includes(callId)).map(({ result }) => result);
    expect(own.length, `results of ${tool}`).toBeGreaterThan(0);
    for (const { outcome, output, detail } of own) {
      expect([outcome, detail?.kind === 'command' ? detail.exitCode : 0], output).toEqual(['ok', 0]);
    }
  }
}

export async function runDemoWithoutDisplay(coppice: string, person: Person) {
  const env = { ...person.env, DISPLAY: undefined };
  const lines = (await exec([coppice, 'run', '--demo', '--json'], { ...person, env })).trim().split('\n');
  expectWorkingTools(lines.map((line) => JSON.parse(line)));
}

/** An installed app has its inspector fused off, so it is driven over Chromium's own port. */
export async function inWindow(
  command: string[],
  person: Person,
  work: (page: Page, browser: Browser) => Promise<void>,
) {
  const [program = '', ...args] = command;
  const child = spawn(program, [...args, '--disable-gpu', '--remote-debugging-port=0'], person);
  const exited = once(child, 'exit');
  try {
    const address = await new Promise<string>((resolve, reject) => {
      let said = '';
      child.stderr.on('data', (chunk) => {
        said += chunk;
        const found = /DevTools listening on (\S+)\n/.exec(said)?.[1];
        if (found) resolve(found);
      });
      child.on('close', () => reject(new Error(`The window did not open:\n${said}`)));
    });
    const browser = await chromium.connectOverCDP(address);
    const findPage = () =>
      browser
        .contexts()[0]
        ?.pages()
        .find((page) => page.url().startsWith('coppice://'));
    await expect.poll(() => Boolean(findPage())).toBe(true);
    await work(findPage() as Page, browser);
  } finally {
    child.kill('SIGTERM');
    await exited;
  }
  expect(await exited, 'how the command ended').toEqual([0, null]);
}

/** Answers whatever the demo asks until it is done, then tries each part that has files of its own. */
export async function playDemo(page: Page) {
  await expect(page.getByLabel('Sessions', { exact: true })).toBeVisible();
  const answerAll = async () => {
    const sessions = (await callFrom(page, 'sessions.list', {})).filter(({ treeId }) => treeId === sessionId);
    for (const request of sessions.flatMap(({ requests }) => requests)) {
      const answer =
        request.kind === 'plan' ? { kind: 'accept' as const, plan: request.plan } : { kind: 'allow' as const };
      await callFrom(page, 'requests.answer', { requestIds: [request.id], answer });
    }
    return sessions;
  };
  const { sessionId = '' } = await callFrom(page, 'desktop.opening', {});
  const states = async () => [...new Set((await answerAll()).map(({ status }) => status.kind))];
  await expect.poll(states, { timeout: 120_000 }).toEqual(['done']);

  const pages = await Promise.all(
    (await answerAll()).map(({ id }) => callFrom(page, 'transcript.page', { sessionId: id })),
  );
  expectWorkingTools(pages.flatMap(({ events }) => events));
  await expect.poll(() => callFrom(page, 'records.search', { query: 'the' })).not.toEqual([]);

  const terminal = { terminalId: (await callFrom(page, 'terminals.open', { sessionId })).id };
  const screen = async () => (await callFrom(page, 'terminals.attach', { ...terminal, cols: 80, rows: 24 })).data;
  await screen();
  await callFrom(page, 'terminals.write', { ...terminal, data: 'echo sum-$((40 + 2))\r' });
  await expect.poll(screen).toContain('sum-42');
}
