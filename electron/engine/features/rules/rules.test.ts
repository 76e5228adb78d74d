import { expect, test } from 'vitest';
import type { Rule } from '#shared/rules.ts';
import { startRig } from '#testing/rig.ts';

test('a rule is tried on a sample call beside the saved ones, and nothing runs', async () => {
  const saved: Rule = { action: 'deny', command: 'touch:*' };
  const rig = await startRig({ permissions: { mode: 'edits', rules: [saved] } });
  const trial = { project: rig.project, sample: { kind: 'command', text: 'touch made' } } as const;
  const add: Rule = { action: 'allow', command: 'touch' };
  expect(await rig.call('rules.try', trial)).toEqual({ action: 'deny', reason: expect.stringContaining('touch:*') });
  expect(await rig.call('rules.try', { ...trial, add })).toMatchObject({ action: 'deny', without: 'deny' });
  expect(await rig.call('rules.try', { ...trial, add, drop: saved })).toEqual({ action: 'allow', without: 'ask' });
  expect(rig.has('made')).toBe(false);
});

test('no tool that an agent is offered, and no agent, is taken for a misspelling', async () => {
  const rig = await startRig({ experimental: { artifacts: true } });
  await rig.run();
  const rules = rig.model.of('lead')[0].tools.map((tool): Rule => ({ action: 'deny', tool, agent: 'lead' }));
  const problems = await rig.call('rules.problems', {
    project: rig.project,
    rules: [...rules, { action: 'deny', agent: 'wizard' }],
  });
  expect(problems.filter(Boolean)).toEqual(['There is no agent named wizard.']);
});
