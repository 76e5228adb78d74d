import { delimiter } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch } from '#testing/scratch.ts';
import { systemOf } from '../base/system.ts';
import { findShell } from './shell-program.ts';

test('on Windows the bash beside git is taken and not the one on PATH, and without it the error says what to install', () => {
  const { put, path, remove } = makeScratch();
  onTestFinished(remove);
  for (const file of ['System32/bash.exe', 'Git/cmd/git.exe', 'Git/bin/bash.exe']) put(file, '');
  const find = (...folders) => findShell({ Path: folders.map(path).join(delimiter) }, systemOf('win32'));
  expect(find('System32', 'Git/cmd').keeper).toBe(path('Git/bin/bash.exe'));
  expect(() => find('System32')).toThrow('Git for Windows');
});
