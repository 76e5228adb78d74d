import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch, put } from '#testing/scratch.ts';
import { openLog } from './log.ts';
import { Secrets } from './secrets.ts';

function makeLog() {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  const secrets = new Secrets();
  return { home: scratch.home, secrets, log: openLog(scratch.home, (text) => secrets.redact(text)) };
}

test('neither known keys nor text shaped like one reach the file', () => {
  const { log, secrets } = makeLog();
  secrets.add('known-value-123');
  log.write('error', 'known-value-123, sk-proj-0123456789abcdef, Bearer abc.def.ghi, https://me:pass@example.org/v1');
  expect(readFileSync(log.path, 'utf8')).toContain(
    'error [key removed], [key removed], Bearer [key removed], https://[key removed]@example.org/v1\n',
  );
});

test('the log keeps three files of about a megabyte, and its tail is the newest entries', () => {
  const { log } = makeLog();
  for (let entry = 0; entry < 500; entry++) log.write('info', `entry ${entry} ${'x'.repeat(10_000)}`);
  const names = readdirSync(dirname(log.path)).sort();
  expect(names).toEqual(['coppice.1.log', 'coppice.2.log', 'coppice.log']);
  for (const name of names) expect(statSync(join(dirname(log.path), name)).size).toBeLessThan(1.1e6);
  expect(log.tail(2).match(/entry \d+/g)).toEqual(['entry 498', 'entry 499']);
});

test('a log that cannot be written fails nothing else', () => {
  const { log, home } = makeLog();
  put(join(home, 'logs'), 'a file where the folder should be');
  expect(() => log.write('error', 'Lost.')).not.toThrow();
});
