import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Folders } from './host.ts';

export function findFolders(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = process.platform): Folders {
  const user = homedir();
  const both = (folder: string): Folders => ({ user, config: folder, data: folder });
  if (env.COPPICE_HOME) return both(resolve(env.COPPICE_HOME));
  if (platform === 'darwin') return both(join(user, 'Library', 'Application Support', 'Coppice'));
  if (platform === 'win32') {
    return {
      user,
      config: join(env.APPDATA || join(user, 'AppData', 'Roaming'), 'Coppice'),
      data: join(env.LOCALAPPDATA || join(user, 'AppData', 'Local'), 'Coppice'),
    };
  }
  return {
    user,
    config: join(env.XDG_CONFIG_HOME || join(user, '.config'), 'coppice'),
    data: join(env.XDG_DATA_HOME || join(user, '.local', 'share'), 'coppice'),
  };
}
