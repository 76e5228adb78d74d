// `npm run test:ssh`: workers on `ssh HOST coppice acp`, behind an sshd of its own on loopback, with their cables cut.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { tasksAmong } from '#shared/tasks.ts';
import { initRepository, shell, waitAgents } from '#testing/repository.ts';
import { put } from '#testing/scratch.ts';
import { call, delegate, gate, say } from '#testing/scripted-model.ts';
import { script } from './command.ts';
import { confirm, type Scratch, supervise, trial, until } from './trial.ts';

const SSHD = '/usr/sbin/sshd';
const LOOPBACK = '127.0.0.1';

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
const servers: ChildProcess[] = [];
const lines: Line[] = [];

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Stands for the network to one worker. It can be cut, with both ends left running. */
interface Line {
  port: number;
  up: boolean;
  cut(): void;
}

async function startLine(target: number): Promise<Line> {
  const cables = new Set<Socket>();
  const relay = createServer((near) => {
    if (!line.up) return void near.destroy();
    const far = connect(target, LOOPBACK);
    for (const socket of [near, far]) cables.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, LOOPBACK).unref(), 'listening');
  const cut = (): void => {
    for (const socket of cables) socket.destroy();
  };
  const line = { port: (relay.address() as AddressInfo).port, up: true, cut };
  lines.push(line);
  return line;
}

/** Its keys are made for this run alone. */
async function startSshd(folder: string): Promise<{ ssh: string[]; line: Line }> {
  const at = (name: string): string => join(folder, name);
  mkdirSync(folder);
  for (const key of ['host', 'client']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)]);
  const port = await freePort();
  const config = [
    `ListenAddress ${LOOPBACK}:${port}`,
    `HostKey "${at('host')}"`,
    `AuthorizedKeysFile "${at('client.pub')}"`,
    'AuthenticationMethods publickey',
    'StrictModes no',
    'PidFile none',
  ];
  put(at('sshd_config'), `${config.join('\n')}\n`);
  // As root it needs this empty folder, which only the system's service would make.
  if (process.getuid?.() === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true });
  const sshd = spawn(SSHD, ['-D', '-e', '-f', at('sshd_config')], { stdio: ['ignore', 'ignore', 'pipe'] });
  servers.push(sshd);
  let log = '';
  sshd.stderr.on('data', (text) => {
    log += text;
  });
  await until('sshd to listen', () => log.includes('Server listening') || sshd.exitCode !== null);
  if (sshd.exitCode !== null) throw new Fault(`sshd did not start: ${log}`);

  put(at('known_hosts'), `box ${readFileSync(at('host.pub'), 'utf8')}`);
  const options = [
    `UserKnownHostsFile=${at('known_hosts')}`,
    'HostKeyAlias=box',
    'IdentitiesOnly=yes',
    'BatchMode=yes',
  ];
  const line = await startLine(port);
  const way = ['-F', 'none', '-T', '-i', at('client'), '-p', String(line.port)];
  return { line, ssh: [...way, ...options.flatMap((option) => ['-o', option])] };
}

const host = `${userInfo().username}@${LOOPBACK}`;

/** A machine with an sshd, a home and a clone of its own. Its model's id is its name. */
async function startWorker(
  scratch: Scratch,
  name: string,
): Promise<{ ssh: string[]; line: Line; clone: string; settings: object }> {
  const { root, model, user } = scratch;
  const [home, clone] = [join(root, `${name}-home`), join(root, `${name}-clone`)];
  const { ssh, line } = await startSshd(join(root, `${name}-ssh`));
  scratch.git('clone', '--quiet', '.', clone);
  put(join(home, 'config.jsonc'), JSON.stringify({ model: `far/${name}`, providers: { far: { baseURL: model.url } } }));
  const coppice = ['env', `HOME=${user}`, `COPPICE_HOME=${home}`, process.execPath, resolve('dist/cli.js'), 'acp'];
  return { ssh, line, clone, settings: { command: 'ssh', args: [...ssh, host, ...coppice.map(quote)], cwd: clone } };
}

async function tryTasks(): Promise<void> {
  const workers: Awaited<ReturnType<typeof startWorker>>[] = [];
  await trial(
    async (scratch) => {
      initRepository(scratch, { 'README.md': 'A project.\n' });
      for (const name of ['one', 'two']) workers.push(await startWorker(scratch, name));
      const [one, two] = workers.map(({ settings }) => ({ ...settings, group: 'builders', concurrency: 2 }));
      return { one, two };
    },
    async (scratch, engine, sessionId) => {
      const { model } = scratch;
      const names = [...'abcdefghijkl'];
      const [lost, cut] = [workers[1]?.line, gate()];
      const on = (worker: string): Set<string> =>
        new Set(model.requests.flatMap(({ who, body }) => (body.model === worker ? who : [])));
      model.script(async ({ who, step, body, heard }) => {
        if (who === 'lead') return undefined;
        if (body.model === 'two' && step === 1 && on('two').size > 2 && lost?.up) {
          lost.up = false;
          lost.cut();
          await cut.opened;
        }
        // A real agent would look at what it had done, which came back before the cut or did not.
        const name = /@([a-l])\b/.exec(heard)?.[1] ?? who;
        return step === 0
          ? shell(`test -s ${name}.txt || ls *.txt > ${name}.txt; echo ${name} >> ${name}.txt`)
          : undefined;
      });
      await engine.call('settings.set', { path: ['checks'], value: ['test -f README.md'] });
      const tasks = names.map((id, at) => ({
        id,
        agent: 'builders',
        description: `Task ${id}`,
        prompt: `@${id} Go.`,
        after: names.slice(at - 4, at - 3).filter(() => at >= 4),
      }));
      await engine.call('tasks.add', { sessionId, tasks });
      await supervise(engine, sessionId);
      cut.open();

      const done = tasksAmong(await engine.call('sessions.tree', { sessionId }));
      const events = await Promise.all(done.map(({ id }) => engine.call('transcript.events', { sessionId: id })));
      const landings = events.map(
        (own) =>
          own.filter((one) => one.type === 'set' && one.fact.key === 'worktree' && one.fact.value?.state === 'landed')
            .length,
      );
      const moved = events.filter((own) =>
        own.some((one) => one.type === 'notice' && one.text.includes('Its worker was lost')),
      );
      confirm(
        `both workers take tasks (${on('one').size} and ${on('two').size})`,
        on('one').size > 0 && on('two').size > 0,
      );
      confirm(`one is cut off, and its ${moved.length} tasks move to the other`, !lost?.up && moved.length > 0);
      confirm(
        'all twelve land',
        done.length === 12 &&
          done.every(({ task }) => task.state === 'landed') &&
          names.every((name) => scratch.has(`${name}.txt`)),
      );
      confirm(
        'each lands once',
        landings.every((count) => count === 1),
      );
      confirm(
        'each started from the work before it',
        names.slice(4).every((name, at) => scratch.read(`${name}.txt`).includes(`${names[at]}.txt`)),
      );
      const inClone = (at: number, ...args: string[]): string => scratch.git('-C', workers[at]?.clone ?? '', ...args);
      confirm(
        'the far clones’ own files are untouched',
        [0, 1].every((at) => inClone(at, 'status', '--short') === ''),
      );
      confirm('the worker that stayed has no worktree left', !inClone(0, 'worktree', 'list').includes('\n'));
    },
  );
}

async function trySharedFolder(): Promise<void> {
  let worker: Awaited<ReturnType<typeof startWorker>>;
  await trial(
    async (scratch) => {
      initRepository(scratch, { 'README.md': 'A project.\n' });
      worker = await startWorker(scratch, 'box');
      return { box: worker.settings };
    },
    async (scratch, engine, sessionId) => {
      const [{ model }, { ssh, clone, line }] = [scratch, worker];
      const commit = 'git switch -q -c far/work && git add -A && git commit -q -m "Work from afar"';
      const far = [
        call(['write_file', { path: 'far.txt', content: 'from afar\n' }]),
        shell(commit),
        say('It is on far/work.'),
      ];
      const cut = gate();
      model.script(async ({ who, step }) => {
        if (who === 'lead') return [call(delegate('far', 'box')), waitAgents()][step];
        if (step === 1) await cut.opened;
        return far[step];
      });
      const told = (words: string): boolean => model.of('lead').some(({ heard }) => heard.includes(words));
      const status = async (): Promise<string | undefined> =>
        (await engine.call('sessions.tree', { sessionId }))[1]?.status.kind;

      await engine.call('sessions.send', { sessionId, text: 'Hand it out.' });
      await until('the second step', async () => model.of('far').length === 2 || (await status()) === 'failed');
      confirm('the child works in the remote folder', existsSync(join(clone, 'far.txt')) && !scratch.has('far.txt'));
      line.cut();
      await supervise(engine, sessionId);
      confirm('a cut connection leaves it interrupted', (await status()) === 'interrupted');
      confirm('its waiting parent is told', told('The connection to box dropped.'));

      cut.open();
      await engine.call('sessions.resume', { sessionId });
      const asked = await supervise(engine, sessionId);
      confirm(
        'resuming reloads it, and repeats no step',
        model.of('far').filter(({ step }) => step === 0).length === 1,
      );
      confirm('its approval is asked here', asked.includes(`box: run ${commit}`));
      confirm('it reports', told('state="final">\nIt is on far/work.'));

      // Not with `scratch.git`, which would block the relay in this process.
      const sshCommand = `core.sshCommand=ssh ${ssh.map(quote).join(' ')}`;
      const fetch = ['-c', sshCommand, 'fetch', '--quiet', `${host}:${clone}`, 'far/work:far/work'];
      await once(spawn('git', fetch, { cwd: scratch.project, env: scratch.env, stdio: 'inherit' }), 'exit');
      confirm('its work comes back as a branch', scratch.git('show', 'far/work:far.txt') === 'from afar');
    },
  );
}

await script(async () => {
  if (!existsSync(SSHD)) throw new Fault(`This needs ${SSHD}. On Debian, its package is openssh-server.`);
  try {
    await trySharedFolder();
    await tryTasks();
  } finally {
    for (const line of lines) line.cut();
    for (const server of servers) server.kill();
  }
});
