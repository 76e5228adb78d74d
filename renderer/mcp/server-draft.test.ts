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

test('variables before a pasted command go to its environment', () => {
  const { settings } = readDraft({ ...draftOf(), command: 'A=1 B="two words" node x.js C=3', env: 'D=4' }, []);
  expect(settings).toEqual({ command: 'node', args: ['x.js', 'C=3'], env: { A: '1', B: 'two words', D: '4' } });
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

test.each([
  ['/usr/local/bin/node dist/index.js --stdio', '/usr/local/bin/node', 'dist/index.js', '--stdio'],
  ['/Users/me/My Tools/bin/serve Root', '/Users/me/My Tools/bin/serve', 'Root'],
  ['/Applications/Visual Studio Code.app/run --mcp', '/Applications/Visual Studio Code.app/run', '--mcp'],
  ['/opt/serve /data', '/opt/serve', '/data'],
  ['"/opt/my tools/serve" -v', '/opt/my tools/serve', '-v'],
  ['C:\\Program Files\\nodejs\\node.exe C:\\mcp\\index.js', 'C:\\Program Files\\nodejs\\node.exe', 'C:\\mcp\\index.js'],
])('the pasted line %s starts with a path', (line, command, ...args) => {
  const { settings } = readDraft({ ...draftOf(), name: 'one', command: line }, []);
  expect(settings).toMatchObject({ command, args });
  expect(readDraft(draftOf({ name: 'one', settings }), []).settings).toEqual(settings);
});
