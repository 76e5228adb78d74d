// electron-builder fetches its deb and archive tools from GitHub. These make the same files with the system's own.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import manifest from '../package.json' with { type: 'json' };
import { run } from './command.ts';
import { sizeOf } from './size.ts';

const configSchema = z.object({
  linux: z.object({
    icon: z.string(),
    category: z.string(),
    maintainer: z.string(),
    desktop: z.object({ entry: z.record(z.string(), z.string()) }),
  }),
  deb: z.object({
    packageCategory: z.string(),
    afterInstall: z.string(),
    afterRemove: z.string(),
    depends: z.array(z.string()),
    recommends: z.array(z.string()),
  }),
});

export const DEBIAN_ARCH = process.arch === 'x64' ? 'amd64' : process.arch;

const fields = (values: object, joint: string): string =>
  Object.entries(values)
    .map(([name, value]) => `${name}${joint}${value}\n`)
    .join('');

export function makeDeb(app: string, file: string): void {
  const { linux, deb } = configSchema.parse(parse(readFileSync('electron-builder.yml', 'utf8')));
  const root = mkdtempSync(join(dirname(file), 'deb-'));
  const place = (path: string): string => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  const entry = {
    Type: 'Application',
    Name: manifest.productName,
    Comment: manifest.description,
    Exec: '/opt/Coppice/coppice %F',
    Icon: 'coppice',
    Terminal: false,
    Categories: `${linux.category};`,
    ...linux.desktop.entry,
  };
  const control = {
    Package: manifest.name,
    Version: manifest.version,
    Architecture: DEBIAN_ARCH,
    Maintainer: linux.maintainer,
    'Installed-Size': Math.ceil(sizeOf(app) / 1024),
    Depends: deb.depends.join(', '),
    Recommends: deb.recommends.join(', '),
    Section: deb.packageCategory,
    Priority: 'optional',
    Description: manifest.description,
  };
  try {
    cpSync(app, place('opt/Coppice'), { recursive: true });
    cpSync(linux.icon, place('usr/share/icons/hicolor/512x512/apps/coppice.png'));
    cpSync('LICENSE', place('usr/share/doc/coppice/copyright'));
    cpSync(deb.afterInstall, place('DEBIAN/postinst'));
    cpSync(deb.afterRemove, place('DEBIAN/postrm'));
    writeFileSync(place('usr/share/applications/coppice.desktop'), `[Desktop Entry]\n${fields(entry, '=')}`);
    writeFileSync(place('DEBIAN/control'), fields(control, ': '));
    // The builder's umask must not decide who can run the app.
    run(['chmod', '-R', 'u=rwX,go=rX', root]);
    run(['dpkg-deb', '--root-owner-group', '-Zxz', '-z1', '--build', root, file], { stdio: ['ignore', 'ignore', 2] });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export function makeTarball(app: string, file: string): void {
  const rename = `--transform=s/^${basename(app)}/${basename(file, '.tar.gz')}/`;
  run(['tar', '-czf', file, '--owner=0', '--group=0', '--mode=u=rwX,go=rX', rename, '-C', dirname(app), basename(app)]);
}
