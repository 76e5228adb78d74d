import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { querySync } from '../../base/start-program.ts';

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
/** A folder on the `PATH` can lie in a project, where a command could put a program of the same name. */
const SYSTEM_FOLDER = /^\/(usr|bin|nix\/store|run\/current-system)(\/|$)/;

export type Support =
  | { kind: 'bubblewrap'; bwrap: string; nsenter: string }
  | { kind: 'seatbelt' }
  /** Says why, and how to get it. */
  | { kind: 'none'; problem: string };

const none = (problem: string): Support => ({ kind: 'none', problem });

function probe(path: string, platform: NodeJS.Platform): Support {
  if (platform === 'darwin') {
    const args = ['-p', '(version 1)(allow default)', '/usr/bin/true'];
    const works = querySync({ command: SANDBOX_EXEC, args, env: {} }) !== undefined;
    return works
      ? { kind: 'seatbelt' }
      : none('sandbox-exec does not work here. Start Coppice outside any other sandbox.');
  }
  if (platform !== 'linux') return none('The sandbox needs Linux or macOS. On Windows, run Coppice in WSL 2.');
  const folders = path.split(delimiter).filter((folder) => SYSTEM_FOLDER.test(folder));
  const [bwrap, nsenter] = ['bwrap', 'nsenter'].map((name) => folders.map((at) => join(at, name)).find(existsSync));
  if (!bwrap || !nsenter) {
    const missing = bwrap ? 'util-linux' : 'bubblewrap';
    return none(`The sandbox needs ${missing}. Install it (sudo apt install ${missing}), then restart Coppice.`);
  }
  const args = '--unshare-user --unshare-net --unshare-pid --ro-bind / / --dev /dev --proc /proc /bin/sh -c :'.split(
    ' ',
  );
  if (querySync({ command: bwrap, args, env: {} }) !== undefined) return { kind: 'bubblewrap', bwrap, nsenter };
  return none(
    'The sandbox needs user namespaces, which this system keeps closed. On Ubuntu, load the AppArmor profile bwrap-userns-restrict from the package apparmor-profiles. Elsewhere, raise user.max_user_namespaces with sysctl, or leave the container. Then restart Coppice.',
  );
}

const probed = new WeakMap<NodeJS.ProcessEnv, Support>();

/** Tries the system's sandbox, once for a host. */
export function sandboxSupport(env: NodeJS.ProcessEnv, platform = process.platform): Support {
  const support = probed.get(env) ?? probe(env.PATH ?? '', platform);
  probed.set(env, support);
  return support;
}

export function sandboxProblem(env: NodeJS.ProcessEnv): string | undefined {
  const support = sandboxSupport(env);
  return support.kind === 'none' ? support.problem : undefined;
}
