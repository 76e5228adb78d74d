// These start the built command. Downloads go to a mirror on loopback.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch, put } from '#testing/scratch.ts';
import manifest from '../../package.json' with { type: 'json' };

const hasFallback = process.platform === 'linux' && process.arch === 'x64';

async function makeCommand() {
  const scratch = makeScratch();
  const downloads: string[] = [];
  const mirror = createServer((request, response) => {
    downloads.push(request.url ?? '');
    response.writeHead(404).end();
  });
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    mirror.close();
    scratch.remove();
  });
  const ELECTRON_MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`;
  const coppice = (args: string[], env: NodeJS.ProcessEnv = {}) =>
    new Promise<{ code: unknown; stdout: string; stderr: string }>((done) => {
      const options = { cwd: scratch.project, env: { ...scratch.env, ELECTRON_MIRROR, ...env } };
      execFile(process.execPath, [resolve('dist/cli.js'), ...args], options, (error, stdout, stderr) =>
        done({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  const putProgram = (path: string, body: string) => {
    put(path, `#!/bin/sh\n${body}\n`);
    chmodSync(path, 0o755);
  };
  return { ...scratch, cache: join(scratch.user, '.cache', 'coppice'), downloads, coppice, putProgram };
}

test('--help and --version answer without a runtime and leave the home untouched', async () => {
  const { coppice, home, downloads } = await makeCommand();
  expect(await coppice(['--version'])).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' });
  expect(await coppice(['run', '--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--continue') });
  expect([readdirSync(home), downloads]).toEqual([[], []]);
});

test('a folder that is not there, or a prompt without "run", is wrong usage', async () => {
  const { coppice } = await makeCommand();
  expect(await coppice(['nowhere'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nowhere is not a folder'),
  });
  expect(await coppice(['fix', 'it'])).toMatchObject({ code: 2, stderr: expect.stringContaining('coppice run') });
});

test.runIf(process.platform === 'linux')(
  'with no display it says so, and points to the run that needs none',
  async () => {
    const { coppice } = await makeCommand();
    expect(await coppice([])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no display.*coppice run --demo/),
    });
    const started = await coppice([], { npm_package_name: 'coppice', npm_lifecycle_event: 'start' });
    expect(started.stderr).toContain('npm start -- run --demo');
  },
);

test.runIf(hasFallback)(
  'the official runtime is tried first, and the fallback says what it is unless forbidden',
  async () => {
    const { coppice, cache, downloads, putProgram } = await makeCommand();
    putProgram(join(cache, 'electron-fallback-33.2.1', 'electron'), 'echo "started with $*" >&2; exit 7');

    const fallen = await coppice(['.', '--demo', '--lang=de'], { DISPLAY: ':test' });
    expect(downloads[0]).toContain(`electron-v${manifest.devDependencies.electron}-linux-x64.zip`);
    expect(fallen.stderr).toMatch(/^Using the fallback Electron 33.*could not be downloaded.*404/m);
    expect(fallen).toMatchObject({ code: 7, stderr: expect.stringMatching(/main\.js .*\. --demo --lang=de/) });

    const forbidden = await coppice([], { DISPLAY: ':test', COPPICE_ELECTRON: 'official' });
    expect(forbidden).toMatchObject({ code: 1, stderr: expect.stringContaining('could not be downloaded') });
    expect(forbidden.stderr).not.toContain('started with');
    expect(await coppice([], { DISPLAY: ':test', COPPICE_ELECTRON: 'newest' })).toMatchObject({ code: 2 });
  },
);

test.runIf(hasFallback)(
  'a fallback that does not match its checksum is refused, and nothing of it is kept',
  async () => {
    const { coppice, cache, root, putProgram } = await makeCommand();
    putProgram(join(root, 'bin', 'npm'), 'echo other bytes > binary.tgz');
    const PATH = [join(root, 'bin'), process.env.PATH].join(delimiter);
    const refused = await coppice([], { DISPLAY: ':test', COPPICE_ELECTRON: 'fallback', PATH });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('does not match its checksum') });
    expect(readdirSync(cache)).toEqual([]);
  },
);
