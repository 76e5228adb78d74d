import { expect, test } from 'vitest';
import { draftOf, readDraft } from './server-draft.ts';

test('editing a server without a change gives back its settings', () => {
  for (const settings of [
    { command: '/opt/My Tools/serve', args: ['--root', 'a b'], env: { DSN: 'a=b' }, cwd: 'api', timeout: 5 },
    { url: 'https://example.com/mcp', headers: { 'X-Team': 'a: b' } },
  ]) {
    expect(readDraft(draftOf({ name: 'one', settings }), [])).toEqual({ name: 'one', settings, mistakes: {} });
  }
});

test('a pasted command line is split into its words', () => {
  const { settings } = readDraft(
    { ...draftOf(), name: 'files', command: 'npx -y files "My Documents"', args: '-v' },
    [],
  );
  expect(settings).toMatchObject({ command: 'npx', args: ['-y', 'files', 'My Documents', '-v'] });
});

test('each mistake is named at its field', () => {
  const draft = {
    ...draftOf(),
    transport: 'http' as const,
    name: 'one',
    url: 'ftp://x',
    headers: 'A: b\nc',
    timeout: 'x',
  };
  expect(readDraft(draft, ['one']).mistakes).toEqual({
    name: expect.stringContaining('Another'),
    url: expect.stringContaining('https://'),
    headers: expect.stringContaining('Line 2'),
    timeout: expect.stringContaining('seconds'),
  });
});
