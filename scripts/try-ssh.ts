// `npm run test:ssh`: a child on `ssh HOST coppice acp`, over an sshd of its own on loopback, cut off and resumed.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { initRepository, shell, waitAgents } from '#testing/repository.ts';
import { put } from '#testing/scratch.ts';
import { call, delegate, gate, say } from '#testing/scripted-model.ts';
import { script } from './command.ts';
import { confirm, supervise, trial, until } from './trial.ts';

const SSHD = '/usr/sbin/sshd';
const LOOPBACK = '127.0.0.1';

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
const cables = new Set<Socket>();
const servers: ChildProcess[] = [];

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Stands for the network: what passes through it can be cut, with both ends left running. */
async function startRelay(target: number): Promise<number> {
  const relay = createServer((near) => {
    const far = connect(target, LOOPBACK);
    for (const socket of [near, far]) cables.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, LOOPBACK).unref(), 'listening');
  return (relay.address() as AddressInfo).port;
}

/** Returns the `ssh` arguments that reach it, with keys made for this run alone. */
async function startSshd(folder: string): Promise<string[]> {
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
  const way = ['-F', 'none', '-T', '-i', at('client'), '-p', String(await startRelay(port))];
  return [...way, ...options.flatMap((option) => ['-o', option])];
}

async function main(): Promise<void> {
  if (!existsSync(SSHD)) throw new Fault(`This needs ${SSHD}. On Debian, its package is openssh-server.`);
  const host = `${userInfo().username}@${LOOPBACK}`;
  let [ssh, clone]: [string[], string] = [[], ''];
  await trial(
    async (scratch) => {
      const { root, model, user } = scratch;
      ssh = await startSshd(join(root, 'ssh'));
      clone = join(root, 'clone');
      initRepository(scratch, { 'README.md': 'A project.\n' });
      scratch.git('clone', '--quiet', '.', clone);
      const home = join(root, 'far-home');
      put(join(home, 'config.jsonc'), JSON.stringify({ model: 'far/m', providers: { far: { baseURL: model.url } } }));
      const coppice = ['env', `HOME=${user}`, `COPPICE_HOME=${home}`, process.execPath, resolve('dist/cli.js'), 'acp'];
      return { box: { command: 'ssh', args: [...ssh, host, ...coppice.map(quote)], cwd: clone } };
    },
    async (scratch, engine, sessionId) => {
      const { model } = scratch;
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
      for (const socket of cables) socket.destroy();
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

await script(() =>
  main().finally(() => {
    for (const socket of cables) socket.destroy();
    for (const server of servers) server.kill();
  }),
);
