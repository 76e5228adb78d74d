import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { type Asked, call, delegate, textOf } from '#testing/scripted-model.ts';

const systemOf = (asked: Asked | undefined) => (asked?.body.messages[0] ? textOf(asked.body.messages[0]) : '');
const read = (path: string): [string, object] => ['read_file', { path }];
const memory = (action: string, content?: string): [string, object] => ['memory', { action, name: 'tests', content }];

test('agent files run with their own prompt, tools and model, and a bad one blocks nothing', async () => {
  const rig = await startRig();
  const critic = '---\r\ndescription: For: reviews\r\ntools: Read\r\nmodel: small\r\n---\r\nWeigh every line.';
  put(join(rig.user, '.claude/agents/critic.md'), '---\ndescription: Old\n---\nReplaced.');
  put(join(rig.user, '.config/opencode/agent/calm.md'), '---\nmodel: sonnet\ntools:\n  bash: false\n---\nStay calm.');
  rig.put('.claude/agents/critic.md', Buffer.from(`\ufeff${critic}`, 'utf16le'));
  rig.put('.claude/agents/broken.md', '---\ntools: Read\nNever closed.');
  rig.put('.coppice/agents/explorer.md', '---\ntools: Bash\n---\nRun things.');
  rig.model.script(({ who, step }) => {
    if (step > 0) return undefined;
    if (who === 'lead') return call(delegate('a', 'critic'), delegate('b', 'calm'), delegate('c', 'explorer'));
    return call(['shell', { command: 'echo x > touched' }]);
  });
  await rig.run();

  const [[a], [b], [c]] = [rig.model.of('a'), rig.model.of('b'), rig.model.of('c')];
  expect([a?.tools, a?.body.model, b?.body.model]).toEqual([['read_file'], 'small', 'scripted']);
  expect(systemOf(a)).toContain('Weigh every line.');
  expect(b?.tools).toContain('write_file');
  expect([...(b?.tools ?? []), ...(c?.tools ?? [])]).not.toContain('shell');
  expect(rig.has('touched')).toBe(false);
  const { agents } = await rig.call('library.list', { project: rig.project });
  expect(agents.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'calm active',
    'critic replaced',
    'broken skipped',
    'critic active',
    'custom-explorer active',
  ]);
});

test("a folder's instructions arrive once, also across a restart, and AGENTS.md wins over CLAUDE.md", async () => {
  const rig = await startRig();
  put(join(rig.user, '.claude/CLAUDE.md'), 'Mine: be brief.');
  rig.put('AGENTS.md', 'Root: use tabs.');
  rig.put('CLAUDE.md', 'Unused.');
  rig.put('api/CLAUDE.md', 'Api: no globals.');
  for (const name of ['a', 'b']) rig.put(`api/deep/${name}`, name);
  rig.model.script([call(read('api/deep/a'), read('api/deep/b')), call(read('api/deep/a'))]);
  const id = await rig.run();
  await rig.restart();
  rig.model.script(({ step }) => (step === 3 ? call(read('api/deep/b')) : undefined));
  await rig.call('sessions.send', { sessionId: id, text: 'More.' });
  await rig.idle(id);

  const last = rig.model.requests.at(-1);
  expect(last?.step).toBe(4);
  expect(systemOf(last)).toMatch(/Mine: be brief.*Root: use tabs/s);
  expect(systemOf(last)).not.toMatch(/Unused|no globals/);
  expect(last?.heard.match(/no globals/g)).toHaveLength(1);
});

test.skipIf(process.platform === 'win32')("an untrusted project's link cannot pull in an outside file", async () => {
  const rig = await startRig();
  put(join(rig.user, 'diary.md'), 'Private words.');
  symlinkSync(join(rig.user, 'diary.md'), rig.path('AGENTS.md'));
  await rig.run();
  await rig.call('settings.trust', { project: rig.project, trusted: true });
  await rig.run();
  expect(rig.model.requests.map((asked) => systemOf(asked).includes('Private words'))).toEqual([false, true]);
});

test('a skill is listed by description and loaded on demand, with its own files only', async () => {
  const rig = await startRig({ permissions: { mode: 'edits' } });
  put(join(rig.user, '.agents/skills/ship/SKILL.md'), '---\ndescription: Cuts a release\n---\nTag it first.');
  put(join(rig.user, '.agents/skills/ship/docs/list.md'), 'Step one.');
  rig.put('.claude/skills/wipe/SKILL.md', '---\ndescription: Wipes\ndisable-model-invocation: true\n---\nWipe $1.');
  const skill = (name: string, file?: string): [string, object] => ['skill', { name, file }];
  rig.model.script([
    call(skill('ship'), skill('ship', 'docs/list.md'), skill('ship', '../../../.gitconfig'), skill('wipe')),
  ]);
  await rig.run();

  const [first, second] = rig.model.requests;
  expect(systemOf(first)).toContain('- ship: Cuts a release');
  expect(systemOf(first)).not.toMatch(/Tag it first|Wipes/);
  expect(second?.results).toEqual([
    expect.stringMatching(/Tag it first.*docs\/list\.md/s),
    'Step one.',
    expect.stringContaining("outside the skill's folder"),
    expect.stringContaining('There is no skill "wipe"'),
  ]);
  await rig.run('/wipe caches');
  expect(rig.model.requests[2]?.heard).toContain('Wipe caches.');
});

test('slash commands take their arguments as plain text, and lose none of them', async () => {
  const rig = await startRig();
  rig.put('.claude/commands/git/fix.md', '---\nargument-hint: [issue] [how]\n---\nFix $1 $2 for $1.50.');
  rig.put('.coppice/commands/say.md', '# Says it\nSay: $ARGUMENTS');
  expect(await rig.call('library.commands', { project: rig.project })).toEqual([
    { name: 'git:fix', description: 'Fix $1 $2 for $1.50.', argumentHint: '[issue] [how]' },
    { name: 'say', description: 'Says it' },
  ]);
  for (const text of ['/git:fix 12 "with care" soon', '/say $& $1\nmore', '/etc/hosts is odd']) await rig.run(text);
  expect(rig.model.requests.map(({ heard }) => heard)).toEqual([
    'Fix 12 with care for $1.50.\n\nsoon',
    '# Says it\nSay: $& $1\nmore',
    '/etc/hosts is odd',
  ]);
});

test('notes reach later sessions, and nobody overwrites what they have not seen', async () => {
  const rig = await startRig();
  const { project } = rig;
  rig.model.script([
    call(memory('append', 'Run npm test.'), ['memory', { action: 'append', name: '../x', content: 'x' }]),
  ]);
  await rig.run();
  expect(rig.model.requests[1]?.results[1]).toContain("A note's name");
  const text = 'Run npm test.\n';
  expect(await rig.call('memory.list', { project })).toMatchObject([{ name: 'tests', text }]);

  rig.model.script([call(memory('write', 'Blind.')), call(memory('read'), memory('write', 'Run vitest.'))]);
  await rig.run();
  expect(systemOf(rig.model.requests[2])).toContain('- tests: Run npm test.');
  expect(rig.model.requests[3]?.results[0]).toContain('Read it first');
  await expect(rig.call('memory.save', { project, name: 'tests', text: 'Mine.', basedOn: text })).rejects.toThrow(
    'has changed',
  );
  await expect(rig.call('memory.save', { project, name: 'big', text: 'x'.repeat(20_000) })).rejects.toThrow('16 KB');
  expect(await rig.call('memory.list', { project })).toMatchObject([{ text: 'Run vitest.\n' }]);
  expect(await rig.call('memory.list', { project: rig.user })).toEqual([]);
  await rig.call('memory.save', { project: rig.user, name: 'key', text: 'sk-test-0123456789' });
  expect(await rig.call('memory.list', { project: rig.user })).toMatchObject([
    { text: expect.stringContaining('[key removed]') },
  ]);
});

test('instructions that had to be skipped are named in the transcript, once', async () => {
  const rig = await startRig();
  rig.put('AGENTS.md', 'x'.repeat(300_000));
  const id = await rig.run();
  await rig.call('sessions.send', { sessionId: id, text: 'More.' });
  await rig.idle(id);
  expect(rig.events(id, 'notice')).toMatchObject([{ text: expect.stringMatching(/AGENTS\.md was skipped.*256 KB/) }]);
});

test('an agent without the memory tool is given the notes themselves', async () => {
  const rig = await startRig();
  await rig.call('memory.save', {
    project: rig.project,
    name: 'layout',
    text: 'Where things are\nRoutes are in api/.',
  });
  rig.model.script(({ who, step }) => (who === 'lead' && step === 0 ? call(delegate('scout', 'explorer')) : undefined));
  await rig.run();
  expect(rig.model.of('scout')[0]?.tools).not.toContain('memory');
  expect(JSON.stringify(rig.model.of('scout')[0]?.body)).toContain('Routes are in api/.');
});
