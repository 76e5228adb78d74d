import { expect, test } from 'vitest';
import { externalAgentSchema } from '#shared/settings.ts';
import { draftOfAgent, draftOfPreset, readAgent } from './agent-draft.ts';
import { PRESETS, PROGRAMS } from './presets.ts';

test('every preset makes valid settings once its blanks are filled, and they survive being edited', () => {
  for (const preset of PRESETS.filter(({ command }) => command)) {
    const draft = draftOfPreset(preset, { programs: PROGRAMS });
    const filled = { ...draft, command: draft.command.replace(/HOST|POD/, 'box'), cwd: preset.remote ? '/src' : '' };
    const { name, settings, mistakes } = readAgent(filled, { taken: [], remote: preset.remote });
    expect(mistakes).toEqual({});
    expect(externalAgentSchema.parse(settings).command).toBe(preset.command.split(' ')[0]);
    expect(readAgent(draftOfAgent(name, settings), { taken: [] }).settings).toEqual(settings);
  }
});

test('each mistake is named beside its field', () => {
  const draft = {
    name: 'general',
    command: ' ',
    args: '',
    env: 'A=1\nB',
    cwd: '~/src',
    concurrency: '1.5',
    group: 'general',
  };
  expect(readAgent(draft, { taken: ['general'] }).mistakes).toEqual({
    name: 'Another agent has this name.',
    command: 'Name the program to run.',
    env: 'Line 2 should read like NAME=value.',
    cwd: 'Give the whole path of a folder on that machine.',
    concurrency: 'Give a whole number.',
    group: 'An agent has this name.',
  });
});
