import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch, put } from '#testing/scratch.ts';
import { type Cipher, openKeyFile } from './key-file.ts';

const flip = (bytes: Buffer) => Buffer.from(bytes.map((byte) => ~byte));
const keyring: Cipher = {
  available: () => true,
  seal: (text) => flip(Buffer.from(text)),
  unseal: (bytes) => flip(bytes).toString(),
};

function makeHome() {
  const { home, remove } = makeScratch();
  onTestFinished(remove);
  return { home, file: join(home, 'keys.json') };
}

test('a sealed key is not in the file, and survives a process that cannot unseal it', () => {
  const { home, file } = makeHome();
  openKeyFile(home, keyring).set('provider:a', 'first-secret');
  expect(readFileSync(file, 'utf8')).not.toContain('first-secret');

  const bare = openKeyFile(home);
  expect([bare.encrypted(), bare.get('provider:a')]).toEqual([false, undefined]);
  bare.set('provider:b', 'second-secret');
  const keys = openKeyFile(home, keyring);
  expect([keys.get('provider:a'), keys.get('provider:b')]).toEqual(['first-secret', 'second-secret']);
  keys.set('provider:b');
  expect(bare.get('provider:b')).toBeUndefined();
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a damaged file is named, not quoted and not overwritten', () => {
  const { home, file } = makeHome();
  put(file, '{"a": {"plain": hidden}}');
  const save = () => openKeyFile(home).set('b', 'key');
  expect(save).toThrow(file);
  expect(save).not.toThrow('hidden');
  expect(readFileSync(file, 'utf8')).toBe('{"a": {"plain": hidden}}');
});
