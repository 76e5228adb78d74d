import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  edit,
  initRepository,
  inTurns,
  isolate,
  landChanges,
  numbered,
  shell,
  waitAgents,
  write,
} from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call, say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const groupsOf = async (rig: Rig, sessionId: string) => (await rig.call('changes.review', { sessionId })).groups;
/** Each group as `TITLE STATE`, with the changed lines of its files. */
const shown = async (rig: Rig, sessionId: string) =>
  Object.fromEntries(
    (await groupsOf(rig, sessionId)).map(({ sessionId, state, files }) => [
      `${rig.session(sessionId).title} ${state}`,
      files.map(({ from, path, patch }) =>
        [from && `${from} >`, path, ...(patch.match(/^\+.*/gm) ?? [])].join(' ').trim(),
      ),
    ]),
  );

function putScript(path: string, script: string) {
  put(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
}

/** Two children that have answered and not landed. Both changed a.txt, and the second renamed a file. */
async function twoChildren() {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered(), 'old.txt': numbered({ 1: 'old' }) });
  rig.model.script(
    inTurns({
      lead: [isolate('one', 'two')],
      one: [
        edit('a.txt', 'line 3\n', 'first\n'),
        edit('a.txt', 'line 14\n', 'middle\n'),
        write('one.txt', 'one\n'),
        say(`${'The first line says what it is. '.repeat(3)}\n\nMore.`),
      ],
      two: [edit('a.txt', 'line 28\n', 'last\n'), shell("sed 's/^old/new/' old.txt > new.txt; rm old.txt")],
    }),
  );
  const lead = await rig.run();
  const [one = '', two = ''] = rig.children(lead).map(({ id }) => id);
  return { rig, lead, one, two };
}

const ONE = ['a.txt +first +middle', 'one.txt +one'];
const TWO = ['a.txt +last', 'old.txt > new.txt +new'];

test('each agent has its own group before it lands, after, and once committed, and a commit of its own', async () => {
  const { rig, lead, one, two } = await twoChildren();
  expect(await shown(rig, lead)).toEqual({ 'Task one unlanded': ONE, 'Task two unlanded': TWO });
  rig.put('a.txt', numbered({ 21: 'private' }));
  await rig.call('worktrees.land', { sessionIds: [one, two] });
  expect(await shown(rig, lead)).toEqual({ 'Task one landed': ONE, 'Task two landed': TWO });
  expect(await shown(rig, two)).toEqual({ 'Task two landed': TWO });

  const stepOf = async (sessionId: string, path: string, lines: string[]) => {
    const { index } = await rig.call('changes.origin', { sessionId, path, lines });
    return rig.events(sessionId, 'call').findIndex((event) => event.index === index);
  };
  expect(await stepOf(one, 'a.txt', ['-line 3', '+first'])).toBe(0);
  expect(await stepOf(one, 'a.txt', ['-line 14', '+middle'])).toBe(1);
  expect(await stepOf(two, 'new.txt', ['-old', '+new'])).toBe(1);
  await expect(stepOf(one, 'a.txt', [' line 4', '+private'])).rejects.toThrow('No step is known');

  const { files, agents: messages, message } = await rig.call('changes.draft', { sessionId: lead });
  expect(message).toBe('Begin\n\n- Task one\n- Task two');
  const order = { sessionId: lead, files, messages };
  await expect(rig.call('changes.commitEach', { ...order, newBranch: '-x' })).rejects.toThrow('does not allow');
  putScript(rig.path('.git/hooks/commit-msg'), 'echo Not today; exit 1');
  await expect(rig.call('changes.commitEach', { ...order, newBranch: 'work' })).rejects.toThrow('Not today');
  expect(rig.git('branch')).toBe('* main');

  putScript(rig.path('.git/hooks/commit-msg'), '! grep -q two "$1"');
  await expect(rig.call('changes.commitEach', { ...order, newBranch: 'work' })).rejects.toThrow('Only 1 of 2 commits');
  rmSync(rig.path('.git/hooks/commit-msg'));
  const rest = await rig.call('changes.draft', { sessionId: lead });
  await rig.call('changes.commitEach', {
    sessionId: lead,
    files: rest.files,
    messages: rest.agents,
    newBranch: 'work',
  });
  expect(rig.git('log', '--format=%s', '--name-status', 'main..work').replace(/R\d+/, 'R')).toBe(
    'Task two\n\nM\ta.txt\nR\told.txt\tnew.txt\nTask one\n\nM\ta.txt\nA\tone.txt',
  );
  expect(rig.git('log', '-1', '--format=%b', 'HEAD~')).toBe(
    'The first line says what it is. The first line says what it is. The\nfirst line says what it is.',
  );
  expect(`${rig.git('show', 'HEAD~:a.txt')}\n`).toBe(numbered({ 3: 'first', 14: 'middle' }));
  expect(`${rig.git('show', 'HEAD:a.txt')}\n`).toBe(numbered({ 3: 'first', 14: 'middle', 28: 'last' }));
  expect(rig.git('status', '--short').trim()).toBe('M a.txt');
  expect([await shown(rig, lead), await shown(rig, two)]).toEqual([{}, { 'Task two past': TWO }]);
});

test("a revert takes only that agent's share of a landed file, and a rename whole", async () => {
  const { rig, lead, one, two } = await twoChildren();
  await rig.call('worktrees.land', { sessionIds: [one, two] });
  const revert = async (agentId: string, at: number, hunk?: number) => {
    const file = (await groupsOf(rig, agentId))[0]?.files[at] ?? expect.unreachable();
    await rig.call('changes.revert', { sessionId: lead, agentId, file, hunk });
  };
  await revert(one, 0, 0);
  await revert(two, 1);
  expect([rig.read('a.txt'), rig.has('old.txt'), rig.has('new.txt')]).toEqual([
    numbered({ 14: 'middle', 28: 'last' }),
    true,
    false,
  ]);
  expect(await shown(rig, lead)).toEqual({
    'Task one landed': ['a.txt +middle', 'one.txt +one'],
    'Task two landed': ['a.txt +last'],
  });
  await rig.call('rewind.redo', { sessionId: lead });
  await rig.call('rewind.redo', { sessionId: lead });
  expect(await shown(rig, lead)).toEqual({ 'Task one landed': ONE, 'Task two landed': TWO });
});

test('a hold keeps agents from landing, unsent comments keep everyone, and both outlast a restart', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  rig.model.script(inTurns({ lead: [isolate('one'), waitAgents(), landChanges()], one: [write('one.txt', 'one\n')] }));
  const lead = await rig.run('Begin.', { holdLandings: true });
  const sessionId = rig.children(lead)[0]?.id ?? '';
  expect(rig.model.of('lead').at(-1)?.heard).toContain('held for review');
  await rig.call('changes.unsent', { sessionId, comments: 2 });
  await rig.restart();
  expect(await rig.call('worktrees.land', { sessionIds: [sessionId] })).toMatchObject([
    { verdict: { kind: 'skipped', why: 'it is held for 2 unsent review comments.' } },
  ]);
  expect([rig.has('one.txt'), rig.session(lead).holdLandings]).toEqual([false, true]);
  await rig.call('changes.unsent', { sessionId, comments: 0 });
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(rig.has('one.txt')).toBe(true);
});

test('a pull request from a fork names its owner, and says which tree was checked', async () => {
  const rig = await startRig({ checks: ['test -e a.txt'] });
  rig.host.env.PATH = `${join(rig.root, 'bin')}:${rig.host.env.PATH}`;
  putScript(join(rig.root, 'bin', 'gh'), `[ "$1" = pr ] || exit 0; { echo "$@"; cat; } > '${rig.root}/asked'`);
  initRepository(rig, {});
  rig.git('init', '--quiet', '--bare', '../fork.git');
  rig.git('remote', 'add', 'upstream', 'https://forge.example/acme/shop.git');
  rig.git('remote', 'add', 'origin', 'git@forge.example:me/shop.git');
  for (const address of ['https://forge.example/acme/shop.git', 'git@forge.example:me/shop.git'])
    rig.git('config', '--add', `url.${join(rig.root, 'fork.git')}.pushInsteadOf`, address);
  rig.git('config', 'branch.main.remote', 'upstream');
  rig.model.script([write('a.txt', 'a\n')]);
  const sessionId = await rig.run();
  expect(await rig.call('changes.destination', { sessionId })).toEqual({
    push: expect.stringMatching(/^origin\/coppice\//),
    into: 'acme/shop',
  });
  const propose = () => rig.call('changes.pullRequest', { sessionId, title: 'Add a', body: 'Why.' });
  await propose();
  expect(rig.read('../asked')).toContain('which is **not** that of commit');
  const { files } = await rig.call('changes.draft', { sessionId });
  await rig.call('changes.commit', { sessionId, files, message: 'Add a', newBranch: 'add-a' });
  await propose();
  const [commit, tree] = rig.git('rev-parse', 'HEAD', 'HEAD^{tree}').split('\n');
  expect(rig.read('../asked')).toBe(
    `pr create --head=me:add-a --title=Add a --body-file=-\nWhy.\n\n### Checks\n\nPassed on tree \`${tree}\`, which is that of commit ${commit}.\n\n    passed   test -e a.txt`,
  );
});

test('Commit and Rewind work beside a background dev server, under the words of the prompt that led to the work', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': 'old\n' });
  rig.model.script([
    say('A shop.'),
    call(['shell', { command: 'sleep 600', background: true }]),
    edit('a.txt', 'old', 'new'),
    write('b.txt', 'b\n'),
  ]);
  const sessionId = await rig.run('What is this?');
  await rig.call('sessions.send', { sessionId, text: 'Renew the old file.' });
  await expect.poll(() => rig.session(sessionId).status).toMatchObject({ kind: 'waiting', on: 'commands' });
  const { files, message } = await rig.call('changes.draft', { sessionId });
  await rig.call('changes.commit', { sessionId, message, files: files.slice(0, 1) });
  expect(rig.git('show', '--format=%s', '--name-only')).toBe('Renew the old file\n\na.txt');
  const index = rig.events(sessionId, 'message')[1]?.index ?? 0;
  await rig.call('rewind.apply', { sessionId, index, files: await rig.call('rewind.preview', { sessionId, index }) });
  expect([rig.read('a.txt'), rig.has('b.txt'), rig.session(sessionId).commands?.length]).toEqual(['old\n', false, 1]);
  await rig.call('sessions.stop', { sessionId, subtree: true });
});

test("a file opens at its line in the person's editor, with its name as one word", async () => {
  const rig = await startRig();
  rig.host.env.PATH = `${join(rig.root, 'bin')}:${rig.host.env.PATH}`;
  for (const name of ['code', 'mine'])
    putScript(join(rig.root, 'bin', name), `printf '%s|' "$@" > '${rig.root}/opened'`);
  const path = '-a $& {line}.txt';
  initRepository(rig, { [path]: 'a\n' });
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const { cwd } = rig.session(sessionId);
  const opened = async (target: object, editor?: string) => {
    await rig.call('settings.set', { path: ['editor'], value: editor });
    await rig.call('editor.open', { sessionId, ...target });
    return rig.read('../opened');
  };
  expect(await opened({ path, line: 7 }, 'code')).toBe(`--goto|${cwd}/${path}:7|`);
  expect(await opened({}, 'code -n')).toBe(`-n|${cwd}|`);
  expect(await opened({ path, line: 7 }, "mine 'a b' +{line} {file}")).toBe(`a b|+7|${cwd}/${path}|`);
  await expect(opened({ path: 'gone.txt' }, 'code')).rejects.toThrow('There is no gone.txt');
  await expect(opened({}, 'not-installed')).rejects.toThrow('could not be started');
  await expect(opened({}, 'false')).rejects.toThrow('exit code 1');
});
