import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runOften } from './launchers.ts';

const env = { PATH: process.env.PATH };
const run = (command: string, args: string[], more = {}, options = {}) =>
  runOften({ command, args, cwd: tmpdir(), env, ...more }, { timeout: 30_000, ...options });
const onPosix = test.skipIf(process.platform === 'win32');

onPosix('arguments, variables and input arrive as they are, whatever they hold', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'"\\$`%\n;&|() *~#!-aé') });
  await fc.assert(
    fc.asyncProperty(text, text, fc.uint8Array(), async (word, value, bytes) => {
      const script = 'printf "%s|%s|" "$1" "$VALUE"; cat; echo said >&2; exit 3';
      const exit = await run(
        'sh',
        ['-c', script, 'sh', word],
        { env: { ...env, VALUE: value } },
        { input: Buffer.from(bytes) },
      );
      expect(exit).toEqual({
        code: 3,
        stdout: Buffer.concat([Buffer.from(`${word}|${value}|`), bytes]),
        stderr: 'said',
      });
    }),
  );
});

onPosix('many at once each get their own output, and no variable of an earlier one', async () => {
  await run('true', [], { env: { ...env, EARLIER: 'x' } });
  const exits = await Promise.all(
    Array.from({ length: 40 }, (_, at) => run('sh', ['-c', `seq ${at} 50000; echo "$EARLIER"`])),
  );
  expect(exits.map(({ stdout }) => /^(\d+)\n.*\n50000\n\n$/s.exec(stdout.toString())?.[1])).toEqual(
    exits.map((_, at) => `${at}`),
  );
});

onPosix('a missing program or folder is named, and one that hangs is ended', async () => {
  await expect(run('no-such-program', [])).rejects.toThrow(/Could not start no-such-program.*not found/);
  await expect(run('true', [], { cwd: '/no/such/folder' })).rejects.toThrow('/no/such/folder');
  expect(await run('sleep', ['600'], {}, { timeout: 50 })).toMatchObject({ code: -1 });
  expect(await run('true', [])).toMatchObject({ code: 0 });
});
