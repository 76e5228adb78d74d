import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { type Browser, expect, test } from '@playwright/test';
import { tourBundle } from '#testing/bundle-tour.ts';
import { makeScratch } from '#testing/scratch.ts';
import { sizeOf } from '../../scripts/size.ts';
import { exec, inWindow, type Person, playDemo, runDemoWithoutDisplay } from './demo.ts';

const COPPICE = '/usr/bin/coppice';
const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const asRoot = (...command: string[]) => exec(isRoot ? command : ['sudo', ...command]);

const handOver = async (folder: string) => isRoot && exec(['chown', '-hR', `${NOBODY}:${NOBODY}`, folder]);

/** Not root, and with every program of the system but Node. */
async function ordinaryPerson({ root, user, project }: ReturnType<typeof makeScratch>): Promise<Person> {
  const bin = join(root, 'bin');
  mkdirSync(bin);
  for (const name of readdirSync('/usr/bin')) {
    if (!/^(node|nodejs|npm|npx)$/.test(name)) symlinkSync(join('/usr/bin', name), join(bin, name));
  }
  const XAUTHORITY = join(root, 'xauthority');
  copyFileSync(process.env.XAUTHORITY ?? '', XAUTHORITY);
  const env = { PATH: bin, HOME: user, SHELL: '/bin/bash', LANG: 'C.UTF-8', DISPLAY: process.env.DISPLAY, XAUTHORITY };
  if (!isRoot) return { cwd: project, env };
  await handOver(root);
  return { cwd: project, env, uid: NOBODY, gid: NOBODY };
}

async function expectSandbox(browser: Browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  const statusOf = (type: string) =>
    readFileSync(`/proc/${processInfo.find((info) => info.type === type)?.id}/status`, 'utf8');
  const pidNamespaces = (type: string) => /^NSpid:(.*)/m.exec(statusOf(type))?.[1]?.trim().split(/\s+/).length ?? 0;
  expect(statusOf('renderer')).toMatch(/^Seccomp:\s+2/m);
  expect(pidNamespaces('renderer')).toBeGreaterThan(pidNamespaces('browser'));
}

test('the deb gives an ordinary person a sandboxed window and a command, and leaves their data when removed', async () => {
  expect(existsSync('/opt/Coppice'), 'Coppice is installed here, and this test would remove it').toBe(false);
  console.log(await exec(['npm', 'run', '--silent', 'package', '--', 'deb']));
  const deb = readdirSync('release').find((name) => name.endsWith('.deb')) ?? '';
  const scratch = makeScratch();
  try {
    await asRoot('dpkg', '--install', join('release', deb));
    expect(sizeOf('/opt/Coppice/resources')).toBeLessThan(40e6);
    const fuses = await getCurrentFuseWire('/opt/Coppice/coppice');
    const isOn = (fuse: FuseV1Options) => String.fromCharCode(fuses[fuse] ?? 0) === '1';
    const { RunAsNode, OnlyLoadAppFromAsar, EnableNodeCliInspectArguments, EnableNodeOptionsEnvironmentVariable } =
      FuseV1Options;
    expect([RunAsNode, OnlyLoadAppFromAsar].map(isOn)).toEqual([true, true]);
    expect([EnableNodeCliInspectArguments, EnableNodeOptionsEnvironmentVariable].map(isOn)).toEqual([false, false]);

    const person = await ordinaryPerson(scratch);
    await runDemoWithoutDisplay(COPPICE, person);
    await tourBundle(scratch, { ...person, command: [COPPICE], handOver: () => handOver(scratch.root) });
    // As an AppImage starts it: the executable itself, with no launcher.
    expect(await exec(['/opt/Coppice/coppice', '--version'], { ...person, env: { HOME: scratch.user } })).toMatch(
      /^\d+\.\d+/,
    );

    await inWindow([COPPICE, '--demo'], person, async (page, browser) => {
      await playDemo(page);
      await expectSandbox(browser);
      await exec([COPPICE, '.'], person);
      await expect(page.getByText('café project').first()).toBeVisible();
    });
    // User namespaces would hide a helper that has lost its setuid bit.
    await inWindow([COPPICE, '--disable-namespace-sandbox'], person, async (page, browser) => {
      await expect(page.getByLabel('Sessions', { exact: true })).toBeVisible();
      await expectSandbox(browser);
    });

    await asRoot('dpkg', '--purge', 'coppice');
    expect([readdirSync('/usr/bin').includes('coppice'), existsSync('/opt/Coppice')]).toEqual([false, false]);
    expect(statSync(join(scratch.user, '.local/share/coppice/coppice.db')).size).toBeGreaterThan(0);
  } finally {
    await asRoot('dpkg', '--purge', 'coppice');
    scratch.remove();
  }
});
