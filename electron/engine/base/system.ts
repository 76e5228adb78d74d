// What differs between operating systems, as decisions that can be tested on any of them.
import type { Program } from './start-program.ts';

export interface System {
  /** As a model is told. */
  name: string;
  /** The path that the system would open for one that the shell takes. */
  nativePath(path: string): string;
  gitSettings: Record<string, string>;
  /** Commands start apart from the app, and so outlive it. On Windows each would then open a console window. */
  detachesCommands: boolean;
  /** Prints when a process started. Linux says that in a file. */
  startLookup?(pid: number): Program;
  /** Ends the shell's process group, where the system's own tree of processes loses track of pipelines. */
  endGroup?: string;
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

/** What Windows' own tools need in order to be found and to run. */
export function windowsEnv({ PATH, PATHEXT, SystemRoot } = process.env): NodeJS.ProcessEnv {
  return { PATH, PATHEXT, SystemRoot };
}

export function systemOf(platform: NodeJS.Platform, env = process.env): System {
  if (platform === 'win32') {
    const script = (pid: number): string => `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`;
    return {
      name: 'Windows. Commands run in Git Bash, not PowerShell or cmd',
      nativePath: (path) => windowsPath(path, env.TEMP),
      gitSettings: { 'core.longpaths': 'true' },
      detachesCommands: false,
      startLookup: (pid) => ({
        command: 'powershell.exe',
        args: ['-NoProfile', '-Command', script(pid)],
        env: windowsEnv(env),
      }),
      endGroup: END_GROUP,
    };
  }
  const ps = (pid: number): Program => ({
    command: '/bin/ps',
    args: ['-o', 'lstart=', '-p', `${pid}`],
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return {
    name: platform,
    nativePath: (path) => path,
    gitSettings: {},
    detachesCommands: true,
    startLookup: platform === 'linux' ? undefined : ps,
  };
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
