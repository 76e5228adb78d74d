import { expect, test } from 'vitest';
import { launchOf, PRESETS } from './presets.ts';

test.each([
  ['claude', ['claude', 'npx'], 20, { command: 'npx -y @agentclientprotocol/claude-agent-acp', found: true }],
  ['claude', ['claude-agent-acp'], undefined, { command: 'claude-agent-acp', found: true }],
  ['claude', ['claude'], undefined, { found: true, needs: expect.stringMatching(/Node 20.*none.*claude-agent-acp/) }],
  ['codex', ['npx'], 18, { found: false, needs: expect.stringMatching(/Node 20.*Node 18/) }],
  ['gemini', ['gemini'], undefined, { command: 'gemini --acp', found: true }],
  ['gemini', ['npx'], 20, { command: 'npx -y @google/gemini-cli --acp', found: false }],
  ['opencode', ['npx'], 24, { found: false, needs: expect.stringContaining('"opencode" was not found') }],
])('%s, with %j and Node %s', (name, programs, node, launch) => {
  const preset = PRESETS.find((one) => one.name === name);
  const { needs, ...rest } = (preset && launchOf(preset, { programs, node })) ?? {};
  expect({ ...rest, needs }).toMatchObject({ needs: undefined, ...launch });
});
