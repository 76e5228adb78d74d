// What differs between operating systems, as decisions that can be tested on any of them.
import { join } from 'node:path';
import type { Program } from './start-program.ts';

export interface System {
  platform: NodeJS.Platform;
  /** As a model is told. */
  name: string;
  /** Where Coppice keeps its files, given the person's home. */
  folders(user: string, env: NodeJS.ProcessEnv): Record<'config' | 'data' | 'cache', string>;
  /** Where other programs keep their caches, within the person's home. */
  caches: string;
  /** The path that the system would open for one that the shell takes. */
  nativePath(path: string): string;
  gitSettings: Record<string, string>;
  /** It has `sh`, signals and process groups, and a program can start apart from the app without opening a console. */
  posix: boolean;
  /** `/proc` tells what a process is doing. Elsewhere the lookups do. */
  hasProc: boolean;
  /** Below what the system takes for one argument. */
  maxCommandBytes: number;
  /** Has `cp` share blocks where the disk can. */
  cloneFlag?: string;
  terminal: { command?: string; args: string[] };
  /** Prints when a process started. */
  startLookup?(pid: number): Program;
  /** Prints the folder that a process is in, after an `n`. */
  folderLookup?(pid: number): Program;
  /** Prints the percentage of free memory, where Node counts what could be freed at once as used. */
  memoryLookup?: Program;
  /** Ends a process and its descendants, where signals cannot. */
  endTree?(pid: number): Program;
  /** Ends the shell's process group, where the system's own tree of processes loses track of pipelines. */
  endGroup?(bash: string, group: string): Program;
}

/** Git Bash names drives as folders, and its `/tmp` is the person's temporary folder. */
function windowsPath(path: string, temp: string | undefined): string {
  const [, drive, inDrive = ''] = /^(?:(?:\/proc)?\/cygdrive)?\/([a-z])(?:\/(.*))?$/is.exec(path) ?? [];
  if (drive) return `${drive.toUpperCase()}:\\${inDrive.replaceAll('/', '\\')}`;
  return temp && /^\/tmp(\/|$)/.test(path) ? temp + path.slice('/tmp'.length).replaceAll('/', '\\') : path;
}

/** `$0` is the group. Each member's Windows process goes with its children, and then the group as bash knows it. */
const END_GROUP = `for at in /proc/[0-9]*; do
  read -r group <"$at/pgid" && [ "$group" = "$0" ] && read -r id <"$at/winpid" && taskkill //F //T //PID "$id"
done 2>/dev/null
kill -KILL -- "-$0"`;

function unix(platform: NodeJS.Platform): System {
  const ps = (pid: number): Program => ({
    command: '/bin/ps',
    args: ['-o', 'lstart=', '-p', `${pid}`],
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return {
    platform,
    name: platform,
    folders: (user, env) => ({
      config: join(env.XDG_CONFIG_HOME || join(user, '.config'), 'coppice'),
      data: join(env.XDG_DATA_HOME || join(user, '.local', 'share'), 'coppice'),
      cache: join(env.XDG_CACHE_HOME || join(user, '.cache'), 'coppice'),
    }),
    caches: '.cache',
    nativePath: (path) => path,
    gitSettings: {},
    posix: true,
    hasProc: platform === 'linux',
    maxCommandBytes: 120_000,
    cloneFlag: '--reflink=auto',
    terminal: { args: [] },
    startLookup: platform === 'linux' ? undefined : ps,
  };
}

function mac(): System {
  return {
    ...unix('darwin'),
    folders: (user) => {
      const support = join(user, 'Library', 'Application Support', 'Coppice');
      return { config: support, data: support, cache: join(user, 'Library', 'Caches', 'Coppice') };
    },
    caches: 'Library/Caches',
    cloneFlag: '-c',
    // Terminals there open login shells, and people's setup relies on it.
    terminal: { args: ['-l'] },
    folderLookup: (pid) => ({
      command: '/usr/sbin/lsof',
      args: ['-a', '-p', `${pid}`, '-d', 'cwd', '-Fn'],
      env: { LANG: 'en_US.UTF-8' },
    }),
    memoryLookup: { command: '/usr/sbin/sysctl', args: ['-n', 'kern.memorystatus_level'], env: {} },
  };
}

function windows({ PATH, PATHEXT, SystemRoot, TEMP }: NodeJS.ProcessEnv): System {
  const tool = (command: string, ...args: string[]): Program => ({ command, args, env: { PATH, PATHEXT, SystemRoot } });
  return {
    platform: 'win32',
    name: 'Windows. Commands run in Git Bash, not PowerShell or cmd',
    folders: (user, env) => {
      const data = join(env.LOCALAPPDATA || join(user, 'AppData', 'Local'), 'Coppice');
      const config = join(env.APPDATA || join(user, 'AppData', 'Roaming'), 'Coppice');
      return { config, data, cache: join(data, 'Cache') };
    },
    caches: 'AppData/Local',
    nativePath: (path) => windowsPath(path, TEMP),
    gitSettings: { 'core.longpaths': 'true' },
    posix: false,
    hasProc: false,
    maxCommandBytes: 30_000,
    terminal: { command: 'powershell.exe', args: ['-NoLogo'] },
    startLookup: (pid) =>
      tool('powershell.exe', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`),
    endTree: (pid) => tool('taskkill', '/pid', `${pid}`, '/T', '/F'),
    endGroup: (bash, group) => tool(bash, '-c', END_GROUP, group),
  };
}

export function systemOf(platform: NodeJS.Platform, env = process.env): System {
  if (platform === 'win32') return windows(env);
  return platform === 'darwin' ? mac() : unix(platform);
}

export const SYSTEM = systemOf(process.platform);

/** Gives every git that is started with the result these settings, above those of any file. */
export function withGitSettings(given: NodeJS.ProcessEnv, settings: Record<string, string>): NodeJS.ProcessEnv {
  const env = { ...given };
  for (const [key, value] of Object.entries(settings)) {
    const count = Number(env.GIT_CONFIG_COUNT) || 0;
    Object.assign(env, {
      [`GIT_CONFIG_KEY_${count}`]: key,
      [`GIT_CONFIG_VALUE_${count}`]: value,
      GIT_CONFIG_COUNT: `${count + 1}`,
    });
  }
  return env;
}
