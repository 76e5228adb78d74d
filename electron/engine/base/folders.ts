import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Folders } from './host.ts';
import { SYSTEM } from './system.ts';

export function findFolders(env: NodeJS.ProcessEnv): Folders {
  const user = homedir();
  const home = env.COPPICE_HOME && resolve(env.COPPICE_HOME);
  const { config, data } = SYSTEM.folders(user, env);
  return { user, config: home || config, data: home || data };
}

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  return SYSTEM.folders(homedir(), env).cache;
}
