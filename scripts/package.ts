// `npm run package [-- TARGET…]` builds this platform's installers into release/. Linux takes a choice of targets.
import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, type Configuration } from 'electron-builder';
import { Fault, messageOf } from '#shared/errors.ts';
import { findRuntime, type Runtime } from '../electron/cli/runtime.ts';
import manifest from '../package.json' with { type: 'json' };
import lock from '../package-lock.json' with { type: 'json' };
import { BUILD, run, script } from './command.ts';
import { DEBIAN_ARCH, makeDeb, makeTarball } from './package-linux.ts';
import { sizeOf } from './size.ts';

const LINUX_TARGETS: Record<string, { arch: string; make(app: string, file: string): void } | undefined> = {
  deb: { arch: DEBIAN_ARCH, make: makeDeb },
  'tar.gz': { arch: process.arch, make: makeTarball },
  AppImage: undefined,
};

/** With a feed, the installers know where their updates are, and its index files are made beside them. */
const feed = process.env.COPPICE_UPDATE_URL;
const config: Configuration = feed ? { publish: { provider: 'generic', url: feed } } : {};

const megabytes = (path: string): string => `${(sizeOf(path) / 1e6).toFixed(1)} MB`;

async function packageLinux(runtime: Runtime, targets: string[]): Promise<string[]> {
  const fallback = runtime.kind === 'fallback';
  const app = resolve('release', process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
  const onFallback: Configuration = {
    electronDist: runtime.folder,
    electronVersion: runtime.version,
    afterExtract: () => rmSync(join(app, 'resources', 'app'), { recursive: true }),
  };
  await build({ linux: ['dir'], config: fallback ? onFallback : config, publish: 'never' });

  const notes = [`The app without Electron: ${megabytes(join(app, 'resources'))}`];
  for (const target of targets) {
    const failure = fallback
      ? 'its tools come from GitHub, which a build on the fallback Electron does not use'
      : await build({ linux: [target], prepackaged: app, config, publish: 'never' }).then(() => undefined, messageOf);
    if (!failure) continue;
    const local = LINUX_TARGETS[target];
    try {
      if (!local) throw new Fault(failure);
      local.make(app, `release/coppice-${manifest.version}${fallback ? '-test' : ''}-linux-${local.arch}.${target}`);
    } catch (error) {
      notes.push(`Left out ${target}: ${messageOf(error).split('\n')[0]}.`);
    }
  }
  if (fallback)
    notes.push(`These hold Electron ${runtime.version}, which gets no security fixes. They are for tests only.`);
  return notes;
}

/** npm installs native packages for this machine's processor alone, and macOS has two. */
function installBothMacBinaries(): void {
  const wanted = Object.entries(lock.packages)
    .filter(([path]) => /^node_modules\/@(lydell\/node-pty|vscode\/ripgrep)-darwin-/.test(path))
    .map(([path, { version }]) => `${path.replace('node_modules/', '')}@${version}`);
  run(['npm', 'install', '--no-save', '--force', '--ignore-scripts', ...wanted]);
}

await script(async () => {
  const asked = process.argv.slice(2);
  const choices = process.platform === 'linux' ? Object.keys(LINUX_TARGETS) : [];
  const unknown = asked.find((target) => !choices.includes(target));
  if (unknown)
    throw new Fault(`There is no target "${unknown}" to choose here. Choices: ${choices.join(', ') || 'none'}.`);
  // CI hands over a secret that is not set as an empty variable, which electron-builder would try to sign with.
  for (const name of ['CSC_LINK', 'WIN_CSC_LINK']) if (!process.env[name]) delete process.env[name];

  run(BUILD);
  const runtime = await findRuntime(process.env);
  rmSync('release', { recursive: true, force: true });
  if (process.platform === 'darwin') installBothMacBinaries();
  const notes =
    process.platform === 'linux'
      ? await packageLinux(runtime, asked.length > 0 ? asked : choices)
      : await build({ config, publish: 'never' }).then(() => []);

  const made = readdirSync('release').filter((name) => name.startsWith('coppice-'));
  console.log(['', ...made.map((name) => `release/${name}  ${megabytes(join('release', name))}`), ...notes].join('\n'));
  if (made.length === 0) throw new Fault('No installer was built.');
});
