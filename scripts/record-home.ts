// `npm run record-home -- BUILT_CHECKOUT NAME`: has a release's own window fill a home, kills it in mid-work, and saves
// what it left as `testing/homes/NAME.json`. `electron/engine/released-homes.test.ts` opens every file there.
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { edit, initRepository, inTurns, isolate, shell, waitAgents, write } from '#testing/repository.ts';
import { QUIET_EVENTS, saveHome } from '#testing/saved-home.ts';
import { put } from '#testing/scratch.ts';
import { type Answer, call, chunk, frame, say } from '#testing/scripted-model.ts';
import { type App, makeApp } from '../e2e/fixture.ts';
import { findRuntime } from '../electron/cli/runtime.ts';
import { run, script, tool } from './command.ts';
import { onOwnDisplay } from './system.ts';
import { until } from './trial.ts';

/** A command that lasts for as long as the file `hold` is in the person's home. */
const HELD = 'while test -e ~/hold; do sleep 0.1; done';

const neverEnds: Answer = (response) => {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(frame(chunk({ content: 'I am halfway' })));
  const dots = setInterval(() => response.write(frame(chunk({ content: '.' }))), 200);
  response.on('close', () => clearInterval(dots));
};

const TURNS = inTurns({
  editor: [
    call(['read_file', { path: 'a.txt' }], ['read_file', { path: 'b.txt' }]),
    edit('a.txt', 'old', 'new'),
    edit('b.txt', 'old', 'new'),
    shell('echo made > made.txt'),
    write('kept.txt', 'kept\n'),
    call(['memory', { action: 'write', name: 'testing', content: 'Tests run on Tuesdays.' }]),
    call(['publish_artifact', { title: 'Notes', format: 'markdown', content: '# The quokka' }]),
  ],
  plain: [write('draft.txt', 'draft\n')],
  long: [say(`The first answer. ${'It goes on. '.repeat(500)}`), say('The second answer.')],
  aside: [say('The notes so far: a wombat.')],
  solo: [write('solo.txt', 'solo\n')],
  team: [isolate('first', 'second'), waitAgents()],
  first: [write('first.txt', 'first\n'), say('First is ready.')],
  second: [write('second.txt', 'second\n'), neverEnds],
  server: [
    call(['shell', { command: `echo serving; ${HELD}; echo served`, background: true }]),
    call(['mcp_watch', { server: 'ci', event: 'build' }]),
  ],
});

async function sessionNamed(app: App, title: string): Promise<Session | undefined> {
  return (await app.call('sessions.list', {})).find((session) => session.title === title);
}

function reaches(app: App, title: string, kind: string): Promise<void> {
  return until(`${title} to be ${kind}`, async () => (await sessionNamed(app, title))?.status.kind === kind);
}

async function start(app: App, title: string, kind: string, options: object = {}): Promise<string> {
  const { id } = await app.call('sessions.create', { project: app.project, title, ...options });
  await app.call('sessions.send', { sessionId: id, text: `@${title} Begin.` });
  await reaches(app, title, kind);
  return id;
}

async function finishSomeWork(app: App): Promise<void> {
  const { project } = app;
  await app.call('settings.saveKey', { provider: 'local', key: 'saved-key-0123456789', allowUnencrypted: true });
  await app.call('settings.trust', { project, trusted: true });
  await app.call('settings.remember', { project, add: { action: 'allow', command: 'npm test' } });

  const sessionId = await start(app, 'editor', 'done');
  const { files } = await app.call('changes.list', { sessionId });
  const seen = (path: string): { path: string; version: string } => ({
    path,
    version: files.find((file) => file.path === path)?.version ?? '',
  });
  await app.call('changes.view', { sessionId, file: seen('a.txt'), viewed: true });
  await app.call('changes.commit', { sessionId, message: 'Keep this', files: [seen('kept.txt')] });
  await app.call('changes.revert', { sessionId, file: seen('b.txt') });

  const terminal = { terminalId: (await app.call('terminals.open', { sessionId })).id, cols: 80, rows: 24 };
  await app.call('terminals.attach', terminal);
  await app.call('terminals.write', { ...terminal, data: 'echo $((6 * 7))\r' });
  await until('the terminal', async () => (await app.call('terminals.attach', terminal)).data.includes('42'));

  put(join(app.root, 'plain', 'README'), 'No repository.\n');
  await start(app, 'plain', 'done', { project: join(app.root, 'plain') });

  const long = await start(app, 'long', 'done');
  await app.call('sessions.send', { sessionId: long, text: 'More.' });
  await reaches(app, 'long', 'done');
  await app.call('models.compact', { sessionId: long });
}

async function beKilledInMidWork(app: App): Promise<void> {
  const solo = await start(app, 'solo', 'done', { isolation: 'worktree' });
  await start(app, 'team', 'waiting');
  await reaches(app, 'Task first', 'done');
  const hold = join(app.user, 'hold');
  put(hold, '');
  // The person's own edit makes the landing run the checks again, and they hang.
  app.put('mine.txt', 'mine\n');
  void Promise.allSettled([app.call('worktrees.land', { sessionIds: [solo] })]);
  await until('the landing', async () => (await sessionNamed(app, 'solo'))?.worktree?.state === 'landing');
  const server = await start(app, 'server', 'waiting');
  const [command] = (await sessionNamed(app, 'server'))?.commands ?? [];
  // A reply in progress is saved within a second, and nothing says when.
  await app.page.waitForTimeout(1500);
  const child = app.electron.process();
  await Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
  rmSync(hold);
  await until('the command to end', () => existsSync(join(app.home, 'output', server, command?.id ?? '', 'exit')));
}

async function record(release: string, name: string): Promise<void> {
  const { app } = await makeApp(resolve(release, 'dist/main.js'));
  const mcp = await startScriptedMcp(QUIET_EVENTS);
  try {
    initRepository(app, { 'a.txt': 'old\n', 'b.txt': 'old\n' });
    app.model.script(TURNS);
    // This shell's prompt names neither the machine nor the user.
    const launch = {
      env: { SHELL: '/bin/sh', PS1: '$ ', OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined },
      settings: {
        model: 'local/scripted',
        providers: { local: { baseURL: app.model.url } },
        checks: [HELD],
        mcpServers: { ci: { url: mcp.url } },
        experimental: { mcp_events: true, artifacts: true },
      },
    };
    await app.launch(launch);
    await finishSomeWork(app);
    // Quitting saves the terminal's scrollback.
    await app.restart();
    await beKilledInMidWork(app);
    put(`testing/homes/${name}.json`, saveHome({ ...app, modelUrl: app.model.url, mcpUrl: mcp.url }));
  } finally {
    await app.quit();
    mcp.close();
    app.model.close();
    app.remove();
  }
}

await script(async () => {
  const [release, name] = process.argv.slice(2);
  if (!release || !name) throw new Fault('Usage: npm run record-home -- BUILT_CHECKOUT NAME');
  if (process.env.COPPICE_TEST_ELECTRON) return record(release, name);
  const { executable } = await findRuntime(process.env);
  run(onOwnDisplay([...tool('tsx'), 'scripts/record-home.ts', release, name]), {
    env: { ...process.env, COPPICE_TEST_ELECTRON: executable },
  });
});
