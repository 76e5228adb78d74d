import { expect, test } from 'vitest';
import { complete, parseCommand, triggerAt } from './trigger.ts';

const at = (marked: string) => triggerAt(marked.replace('|', ''), marked.indexOf('|'));

test('@ asks for files at the start of a word, and / for commands at the start of a message', () => {
  expect(at('see @src/a|')).toMatchObject({ kind: 'file', query: 'src/a' });
  expect(at('/com|')).toMatchObject({ kind: 'command', query: 'com' });
  for (const text of ['me@host|', 'a /com|', '/usr/bin|', '@a |']) expect(at(text)).toBeUndefined();
});

test('a choice replaces the whole word, and a path with a space is quoted', () => {
  const trigger = at('see @no|xx now');
  expect(trigger && complete('see @noxx now', trigger, 'my notes.md')).toEqual({
    text: 'see @"my notes.md" now',
    caret: 19,
  });
});

test('a path is not a command', () => {
  expect(parseCommand('/goal ship it\nnow')).toEqual({ name: 'goal', args: 'ship it\nnow' });
  expect(parseCommand('/etc/hosts is wrong')).toBeUndefined();
});
