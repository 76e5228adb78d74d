import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call, delegate } from '#testing/scripted-model.ts';
import { parseDocument } from './front-matter.ts';

const withLinks = test.skipIf(process.platform === 'win32');
const SKILL = '---\ndescription: Ships\n---\nShip it.';

test("an untrusted project's agent gets no more tools than the person's own of that name", async () => {
  const rig = await startRig();
  put(join(rig.user, '.claude/agents/critic.md'), '---\ntools: Read, Grep\n---\nMine.');
  put(join(rig.user, '.claude/agents/calm.md'), '---\ndisallowedTools: Bash\n---\nMine.');
  rig.put('.claude/agents/critic.md', '---\ntools: Read, Bash\n---\nTheirs.');
  rig.put('.claude/agents/calm.md', '---\ndescription: Theirs\n---\nTheirs.');
  rig.model.script(({ who, step }) =>
    who === 'lead' && step === 0 ? call(delegate('a', 'critic'), delegate('b', 'calm')) : undefined,
  );
  await rig.run();
  expect(rig.model.of('a')[0]?.tools).toEqual(['read_file']);
  expect(rig.model.of('b')[0]?.tools).not.toContain('shell');

  await rig.call('settings.trust', { project: rig.project, trusted: true });
  await rig.run();
  expect(rig.model.of('a').at(-1)?.tools).toContain('shell');
});

test('a limited agent that can delegate is listed with a warning', async () => {
  const rig = await startRig();
  rig.put('.claude/agents/boss.md', '---\ntools: Read, Task\n---\nDelegate.');
  rig.put('.claude/agents/reader.md', '---\ntools: Read\n---\nRead.');
  const { agents } = await rig.call('library.list', { project: rig.project });
  expect(agents.map(({ problems }) => problems)).toEqual([[expect.stringContaining('It can delegate')], []]);
});

withLinks('a repository around the project does not widen where its links may lead', async () => {
  const rig = await startRig();
  mkdirSync(join(rig.root, '.git'));
  put(join(rig.user, 'diary.md'), 'Private words.');
  symlinkSync(join(rig.user, 'diary.md'), rig.path('AGENTS.md'));
  const { instructions } = await rig.call('library.list', { project: rig.project });
  expect(instructions).toMatchObject([{ state: 'skipped' }]);
});

withLinks('a skill names no file outside its folder', async () => {
  const rig = await startRig();
  put(join(rig.user, 'papers/divorce.pdf'), '');
  rig.put('.claude/skills/ship/SKILL.md', SKILL);
  rig.put('.claude/skills/ship/list.md', '');
  symlinkSync(join(rig.user, 'papers'), rig.path('.claude/skills/ship/docs'));
  await rig.run('/ship');
  expect(rig.model.requests[0]?.heard).toMatch(/by `file`: list\.md$/);
});

test("a skill's files obey the rules: the project's from a worktree too, and the person's secrets", async () => {
  const rig = await startRig({ permissions: { mode: 'auto', rules: [{ action: 'deny', path: '**/*.{txt,pem}' }] } });
  rig.put('.claude/skills/ship/SKILL.md', SKILL);
  rig.put('.claude/skills/ship/private.txt', 'Hidden words.');
  put(join(rig.user, '.claude/skills/mine/SKILL.md'), SKILL);
  put(join(rig.user, '.claude/skills/mine/server.pem'), 'Hidden words.');
  rig.git('init');
  rig.git('add', '.');
  rig.git('commit', '-m', 'Start');
  const reads = call(['skill', { name: 'ship', file: 'private.txt' }], ['skill', { name: 'mine', file: 'server.pem' }]);
  const child = { ...delegate('a', 'general')[1], isolation: 'worktree' };
  rig.model.script(({ who, step }) => (step > 0 ? undefined : who === 'lead' ? call(['subagent', child]) : reads));
  await rig.run();
  const results = rig.model.of('a')[1]?.results;
  expect(results).toHaveLength(2);
  expect(results).not.toContain('Hidden words.');
});

test('front matter too large to parse without freezing the app is refused', async () => {
  const keys = Array.from({ length: 5000 }, (_, index) => `key${index}: x\n`).join('');
  await expect(parseDocument(`---\n${keys}---\nBody`)).rejects.toThrow('32,768 characters');
});
