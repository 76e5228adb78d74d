import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { expect, test } from 'vitest';
import { accessOf } from './tool-calls.ts';

const UNKNOWN = { kind: 'opaque', subject: 'Some call' };

test.each<[Partial<ToolCallUpdate>, object]>([
  [
    { kind: 'execute', rawInput: { command: 'npm test' } },
    { kind: 'command', command: 'npm test' },
  ],
  [
    { kind: 'execute', rawInput: { command: ['/bin/zsh', '-lc', 'npm test'] } },
    { kind: 'command', command: 'npm test' },
  ],
  [
    { kind: 'execute', rawInput: { command: ['./sh', '-c', 'ls'] } },
    { ...UNKNOWN, once: true },
  ],
  [
    { kind: 'execute', rawInput: { command: ['bash', '-c', '$0', 'rm -r src'] } },
    { ...UNKNOWN, once: true },
  ],
  [
    { kind: 'fetch', rawInput: { url: 'https://example.com/a' } },
    { kind: 'fetch', url: 'https://example.com/a' },
  ],
  [{ kind: 'fetch', rawInput: { query: 'rate limits' } }, UNKNOWN],
  [
    { kind: 'edit', locations: [{ path: '/project/a.ts' }] },
    { kind: 'write', path: '/project/a.ts' },
  ],
  [{ kind: 'edit' }, UNKNOWN],
])('%j is judged as %j', (call, access) => {
  expect(accessOf({ toolCallId: '1', title: 'Some call', ...call }, { cwd: '/project' })).toEqual([access]);
});
