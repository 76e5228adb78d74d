import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { query } from '../../base/start-program.ts';
import { SYSTEM } from '../../base/system.ts';

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
/** A folder on the `PATH` can lie in a project, where a command could put a program of the same name. */
const SYSTEM_FOLDER = /^\/(usr|bin|nix\/store|run\/current-system)(\/|$)/;

export type Support =
  | { kind: 'bubblewrap'; bwrap: string; nsenter: string }
  | { kind: 'seatbelt' }
  /** Says why, and how to get it. */
  | { kind: 'none'; problem: string };

const none = (problem: string): Support => ({ kind: 'none', problem });

async function probe(path: string, platform: NodeJS.Platform): Promise<Support> {
  if (platform === 'darwin') {
    const args = ['-p', '(version 1)(allow default)', '/usr/bin/true'];
    const works = (await query({ command: SANDBOX_EXEC, args, env: {} })) !== undefined;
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
  if ((await query({ command: bwrap, args, env: {} })) !== undefined) return { kind: 'bubblewrap', bwrap, nsenter };
  return none(
    'The sandbox needs user namespaces, which this system keeps closed. On Ubuntu, load the AppArmor profile bwrap-userns-restrict from the package apparmor-profiles. Elsewhere, raise user.max_user_namespaces with sysctl, or leave the container. Then restart Coppice.',
  );
}

const probes = new WeakMap<NodeJS.ProcessEnv, Promise<Support>>();
const problems = new WeakMap<NodeJS.ProcessEnv, string>();

/** Tries the system's sandbox, once for a host. */
export async function sandboxSupport(env: NodeJS.ProcessEnv, platform = SYSTEM.platform): Promise<Support> {
  const probing = probes.get(env) ?? probe(env.PATH ?? '', platform);
  probes.set(env, probing);
  const support = await probing;
  if (support.kind === 'none') problems.set(env, support.problem);
  return support;
}

export async function sandboxProblem(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  await sandboxSupport(env);
  return problems.get(env);
}

/** For a caller that cannot wait. Until the sandbox has been tried it counts as there, and a command waits for the trial. */
export function lacksSandbox(env: NodeJS.ProcessEnv): boolean {
  return problems.has(env);
}
