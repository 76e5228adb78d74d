// What Electron and its tests need from a Linux system.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { run } from './command.ts';

/** Debian's name for each package, and the library or program that shows it is there. */
type Packages = Record<string, string>;

export const WINDOW_PACKAGES: Packages = {
  'libgtk-3-0': 'libgtk-3.so.0',
  libnss3: 'libnss3.so',
  libasound2: 'libasound.so.2',
  libgbm1: 'libgbm.so.1',
};

export const SANDBOX_PACKAGES: Packages = { bubblewrap: 'bwrap', 'util-linux': 'nsenter' };

export const WINDOW_TEST_PACKAGES: Packages = {
  ...WINDOW_PACKAGES,
  ...SANDBOX_PACKAGES,
  chromium: 'chromium',
  curl: 'curl',
  libnotify4: 'libnotify.so.4',
  fontconfig: 'fc-list',
  git: 'git',
  python3: 'python3',
  unzip: 'unzip',
  openssl: 'openssl',
  xvfb: 'xvfb-run',
  xauth: 'xauth',
  xdotool: 'xdotool',
};

export const DEB_TEST_PACKAGES: Packages = {
  ...WINDOW_TEST_PACKAGES,
  'libsecret-1-0': 'libsecret-1.so.0',
  dpkg: 'dpkg-deb',
};

function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

const outputOf = (program: string, ...args: string[]): string =>
  spawnSync(program, args, { encoding: 'utf8' }).stdout ?? '';

/** Ubuntu 24.04 and Debian 13 renamed some libraries. */
const aptName = (name: string): string => (outputOf('apt-cache', 'show', `${name}t64`) ? `${name}t64` : name);

/** Installs what is missing as root, and otherwise fails with the command that would. */
export function needSystemPackages(packages: Packages): void {
  if (process.platform !== 'linux') return;
  const libraries = outputOf(findProgram('ldconfig') ?? 'ldconfig', '-p');
  // A system with no linker cache, such as NixOS, gets the benefit of the doubt.
  const present = (sign: string): boolean =>
    sign.includes('.so') ? !libraries || libraries.includes(`${sign} `) : findProgram(sign) !== undefined;
  const missing = Object.entries(packages).filter(([, sign]) => !present(sign));
  if (missing.length === 0) return;
  if (!findProgram('apt-get')) {
    throw new Fault(`Install the system packages that provide: ${missing.map(([, sign]) => sign).join(', ')}`);
  }
  const install = (): string[] => [
    'apt-get',
    'install',
    '-y',
    '--no-install-recommends',
    ...missing.map(([name]) => aptName(name)),
  ];
  if (process.getuid?.() !== 0) {
    throw new Fault(
      `System packages are missing. Run this, then try again:\n  sudo apt-get update && sudo ${install().join(' ')}`,
    );
  }
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  // One source that is out of reach fails the update, but need not fail the install.
  spawnSync('apt-get', ['update'], { env, stdio: 'inherit' });
  run(install(), { env });
}

/** For root on Linux: as `nobody` or, if that user cannot read this folder, as a user without root's powers. */
export function asOrdinaryUser(command: string[]): string[] {
  const nobody = ['--reuid=65534', '--regid=65534', '--clear-groups', 'env', `HOME=${tmpdir()}`];
  const reads =
    spawnSync('setpriv', [...nobody, process.execPath, '--check', resolve('scripts/setup.js')]).status === 0;
  const powerless = 'bwrap --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --dev-bind / /'.split(' ');
  return [...(reads ? ['setpriv', ...nobody] : powerless), ...command];
}

/** Even beside a real desktop: tests send real key presses, which go to whichever window has the focus. */
export function onOwnDisplay(command: string[]): string[] {
  if (process.platform !== 'linux') return command;
  return [
    'env',
    '-u',
    'WAYLAND_DISPLAY',
    'xvfb-run',
    '--auto-servernum',
    '--server-args=-screen 0 1600x1000x24',
    ...command,
  ];
}
