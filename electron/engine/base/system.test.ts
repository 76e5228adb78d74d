import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { normalize } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identify, identifyNew, livenessOf, startTimeOf } from './process-identity.ts';
import { systemOf, withGitSettings } from './system.ts';

const windows = systemOf('win32', { TEMP: 'C:\\Temp' });
const mac = systemOf('darwin');
const withPs = test.runIf(process.platform !== 'win32');

function sleeper(line = 'exec sleep 600') {
  const child = spawn('bash', ['-c', line], { detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, pid: child.pid ?? 0 };
}

test.each([
  ['/c/Users/me/.ssh/id_rsa', 'C:\\Users\\me\\.ssh\\id_rsa'],
  ['/D', 'D:\\'],
  ['/cygdrive/c/a b', 'C:\\a b'],
  ['/proc/cygdrive/e/x', 'E:\\x'],
  ['/tmp/out.txt', 'C:\\Temp\\out.txt'],
  ['/dev/null', '/dev/null'],
  ['//c/share', '//c/share'],
  ['c/src', 'c/src'],
])('on Windows the shell’s %s is %s, and elsewhere itself', (typed, native) => {
  expect([windows.nativePath(typed), mac.nativePath(typed)]).toEqual([native, typed]);
});

test.each([
  ['linux', {}, ['me/.config/coppice', 'me/.local/share/coppice', 'me/.cache/coppice']],
  ['linux', { XDG_DATA_HOME: 'big', XDG_CACHE_HOME: '' }, ['me/.config/coppice', 'big/coppice', 'me/.cache/coppice']],
  [
    'darwin',
    { XDG_DATA_HOME: 'big' },
    ['me/Library/Application Support/Coppice', 'me/Library/Application Support/Coppice', 'me/Library/Caches/Coppice'],
  ],
  ['win32', { LOCALAPPDATA: 'local' }, ['me/AppData/Roaming/Coppice', 'local/Coppice', 'local/Coppice/Cache']],
] as const)('on %s with %j, settings, data and caches are where the release put them', (platform, env, expected) => {
  const { config, data, cache } = systemOf(platform).folders('me', env);
  expect([config, data, cache]).toEqual(expected.map(normalize));
});

test('on Windows git takes long paths, beside the settings that the person passes', () => {
  const own = withGitSettings({ PATH: process.env.PATH }, { 'own.setting': 'kept' });
  const env = withGitSettings(own, windows.gitSettings);
  expect(execFileSync('git', ['config', '--list'], { env, encoding: 'utf8' })).toContain(
    'own.setting=kept\ncore.longpaths=true',
  );
});

withPs('where a start takes a process to look up, it is noted from the clock and asked for only later', async () => {
  const { child, pid } = sleeper();
  const noted = identifyNew(pid, Date.now(), mac) ?? expect.unreachable();
  const earlier = identifyNew(pid, Date.now() - 60_000, mac) ?? expect.unreachable();
  const byRelease = {
    pid,
    started: execFileSync('/bin/ps', ['-o', 'lstart=', '-p', `${pid}`], { env: { TZ: 'UTC' } })
      .toString()
      .trim(),
  };
  expect(await Promise.all([noted, earlier, byRelease].map((one) => livenessOf(one, mac)))).toEqual([
    'alive',
    'dead',
    'alive',
  ]);
  // Without PowerShell there is no telling.
  expect(await livenessOf(noted, windows)).toBe('unknown');
  child.kill();
  await once(child, 'exit');
  expect(await livenessOf(noted, windows)).toBe('dead');
  expect(startTimeOf('116444736010000000')).toBe(1000);
});

withPs('the script for Windows ends a whole pipeline', async () => {
  const { child, pid } = sleeper('sleep 600 | { echo $BASHPID; sleep 600; }');
  const member = Number((await once(child.stdout, 'data'))[0]);
  execFileSync('bash', windows.endGroup?.('bash', `${pid}`).args);
  await expect.poll(() => [identify(pid), identify(member)]).toEqual([undefined, undefined]);
});
