import { chmodSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call } from '#testing/scripted-model.ts';

const ripgrep = vi.hoisted(() => ({ rgPath: '' }));
vi.mock('@vscode/ripgrep', () => ripgrep);

test.skipIf(process.platform === 'win32').each([
  ['crashes', 'kill -s ABRT $$', 'ended by SIGABRT'],
  ['is killed half way', "printf 'a.txt\\0'; kill -s KILL $$", 'ended by SIGKILL'],
  ['panics', 'echo panicked >&2; exit 101', 'code 101: panicked'],
  ['cannot load', 'echo GLIBC not found >&2; exit 1', 'GLIBC not found'],
  ['is missing', undefined, 'ENOENT'],
])('a ripgrep that %s fails the call', async (_, script, cause) => {
  const rig = await startRig();
  ripgrep.rgPath = `${rig.root}/rg`;
  if (script) put(ripgrep.rgPath, `#!/bin/sh\nulimit -c 0\n${script}\n`);
  if (script) chmodSync(ripgrep.rgPath, 0o755);
  rig.put('a.txt', 'needle');
  rig.model.script([call(['search_code', { pattern: 'needle' }], ['directory_tree', {}])]);
  const results = rig.events(await rig.run(), 'result').map(({ result }) => result);
  expect(results).toMatchObject(Array(2).fill({ outcome: 'error', output: expect.stringContaining(cause) }));
});
