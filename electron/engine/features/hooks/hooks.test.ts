import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call, delegate } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const hook = (command: string, matcher?: string, more = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
});
const answer = (json: object) => `echo '${JSON.stringify(json)}'`;
const shell = (command: string): [string, object] => ['shell', { command }];
const write = (path: string): [string, object] => ['write_file', { path, content: 'a' }];
const logged = (rig: Rig) =>
  rig
    .read('log')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const notices = (rig: Rig, id: string) => rig.events(id, 'notice').map(({ text }) => text);
const trust = (rig: Rig) => rig.call('settings.trust', { project: rig.project, trusted: true });

test("each event reaches its hook in Claude Code's words, and without keys", async () => {
  const log = [hook('cat >> "$CLAUDE_PROJECT_DIR/log"; echo "seen:$OPENAI_API_KEY."')];
  const edits = [hook('cat >> log', 'Edit|Write')];
  const hooks = {
    SessionStart: log,
    UserPromptSubmit: log,
    PreToolUse: edits,
    PostToolUse: edits,
    Stop: log,
    SubagentStop: log,
  };
  const rig = await startRig({ ...AUTO, hooks });
  rig.put('old.txt', 'one\n');
  const patch = '*** Begin Patch\n*** Add File: new.txt\n+new\n*** Update File: old.txt\n-one\n+two\n*** End Patch';
  rig.model.script(({ who, step }) =>
    who === 'lead' ? [call(['apply_patch', { patch }], write('more.txt')), call(delegate('a'))][step] : undefined,
  );
  const id = await rig.run('Go. sk-test-0123456789');

  const events = logged(rig);
  expect(events.map(({ hook_event_name, tool_name }) => `${hook_event_name} ${tool_name ?? ''}`.trim()).join()).toBe(
    'UserPromptSubmit,SessionStart,PreToolUse Write,PreToolUse Edit,PostToolUse Write,PostToolUse Edit,PreToolUse Write,PostToolUse Write,SubagentStop,Stop',
  );
  expect(events[0]).toMatchObject({
    prompt: expect.stringMatching(/^Go\. /),
    session_id: id,
    cwd: rig.project,
    permission_mode: 'bypassPermissions',
  });
  expect(events[3].tool_input).toEqual({ file_path: rig.path('old.txt'), old_string: 'one', new_string: 'two' });
  expect(events[8]).toMatchObject({ agent_id: rig.children(id)[0]?.id, stop_hook_active: false });
  expect(rig.read('log')).not.toContain('sk-test');
  expect(rig.model.requests[0]?.heard.match(/seen:\./g)).toHaveLength(2);
  expect(notices(rig, id)).toContain('The PostToolUse (Edit|Write) hook `cat >> log` ran.');
});

test('exit code 2 and a JSON decision refuse a call, and a hook that breaks or hangs refuses nothing', async () => {
  const denial = { hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'Not that file.' } };
  const PreToolUse = [
    hook('echo noise; echo "No $((1+1))." >&2; exit 2', 'Bash', { if: 'Bash(touch no*)' }),
    hook(answer(denial), '^Wri.e$'),
    hook('echo Oops >&2; exit 1', 'shell'),
    hook('sleep 30', 'Bash', { timeout: 0.1, if: 'Bash(touch yes)' }),
  ];
  const rig = await startRig({ ...AUTO, hooks: { PreToolUse } });
  rig.model.script([call(shell('true && touch nope'), write('a'), shell('touch yes'))]);
  const id = await rig.run();
  expect(['nope', 'a', 'yes'].map(rig.has)).toEqual([false, false, true]);
  expect(rig.model.requests[1]?.results.slice(0, 2)).toEqual([
    expect.stringMatching(/hook: No 2\.$/),
    expect.stringMatching(/hook: Not that file\.$/),
  ]);
  expect(notices(rig, id).join('\n')).toMatch(/exit code 1\. Oops.*timed out after 0\.1 s/s);
});

test('a hook can allow, ask and rewrite, but what it makes of a call is still held to the rules', async () => {
  const decide = (permissionDecision: string, updatedInput?: object) =>
    answer({ hookSpecificOutput: { permissionDecision, updatedInput } });
  const PreToolUse = [
    hook(decide('allow', { command: 'touch new', description: 'x' }), 'Bash', { if: 'Bash(touch old)' }),
    hook(decide('allow', { command: 'rm new' }), 'Bash', { if: 'Bash(ls)' }),
    hook(decide('ask'), 'Write'),
  ];
  const permissions = { mode: 'edits', rules: [{ action: 'deny', command: 'rm' }] };
  const rig = await startRig({ permissions, hooks: { PreToolUse } }, { answers: 'nothing' });
  rig.model.script([call(shell('touch old'), shell('ls'), write('a'))]);
  await rig.run();
  expect(['old', 'new', 'a'].map(rig.has)).toEqual([false, true, false]);
  expect(rig.model.requests[1]?.results[2]).toContain('needs approval');
});

test("a formatter's change is rewound with the edit, and a linter's words reach the model", async () => {
  const rig = await startRig({
    ...AUTO,
    hooks: { PostToolUse: [hook('echo tidy > a; echo Unused import. >&2; exit 2', 'Write')] },
  });
  rig.model.script([call(write('a'))]);
  const id = await rig.run();
  expect([rig.read('a'), rig.model.requests[1]?.results[0]]).toEqual([
    'tidy\n',
    expect.stringMatching(/^Created a.*Unused import/s),
  ]);
  const index = rig.events(id, 'message')[0]?.index ?? 0;
  expect(await rig.call('rewind.preview', { sessionId: id, index })).toMatchObject([{ path: 'a', doubt: undefined }]);
});

test('a Stop hook that always objects sends the session back eight times, and no more', async () => {
  const rig = await startRig({
    ...AUTO,
    hooks: { Stop: [hook(`cat >> log; ${answer({ decision: 'block', reason: 'Run the tests.' })}`)] },
  });
  const id = await rig.run();
  expect(logged(rig).map(({ stop_hook_active }) => stop_hook_active)).toEqual([false, ...Array(8).fill(true)]);
  expect(rig.model.requests[1]?.heard).toContain('Run the tests.');
  expect([rig.session(id).status.kind, notices(rig, id).at(-1)]).toEqual([
    'done',
    expect.stringContaining('still objects'),
  ]);
});

test('a hook can refuse a message or stop a session, and Stop ends a hook', async () => {
  const hooks = {
    UserPromptSubmit: [hook('! grep -q password || { echo No secrets. >&2; exit 2; }')],
    PostToolUse: [hook(answer({ continue: false, stopReason: 'Enough.' }), 'Write')],
    PreToolUse: [hook('touch began; sleep 30', 'Bash')],
  };
  const rig = await startRig({ ...AUTO, hooks });
  await expect(rig.start('My password is long.')).rejects.toThrow('refused the message: No secrets.');
  rig.model.script([call(write('a'), write('b'))]);
  expect(rig.session(await rig.run()).status).toMatchObject({
    kind: 'stopped',
    cause: expect.stringContaining('Enough.'),
  });
  expect([rig.has('b'), rig.model.requests.length]).toEqual([false, 1]);

  rig.model.script([call(shell('touch c'))]);
  const id = await rig.start();
  await expect.poll(() => rig.has('began')).toBe(true);
  expect(rig.session(id).status).toMatchObject({ activity: expect.stringContaining('Running hook') });
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect([rig.session(id).status.kind, rig.has('c')]).toEqual(['stopped', false]);
});

test("a project's hook runs only as it was trusted, script and all, even if an agent changes it in mid-run", async () => {
  const rig = await startRig(AUTO);
  const configure = (command: string) =>
    rig.put('.claude/settings.json', JSON.stringify({ hooks: { Stop: [hook(command)] } }));
  const runs = async () => {
    const id = await rig.run();
    return [rig.has('log') ? rig.read('log').trim().split('\n').join() : '', notices(rig, id).at(-1)];
  };
  rig.put('tools/end.sh', 'echo one >> log');
  configure('sh "$CLAUDE_PROJECT_DIR"/tools/end.sh');
  expect(await runs()).toEqual(['', undefined]);
  await trust(rig);
  expect(await runs()).toEqual(['one', expect.stringContaining('ran.')]);

  rig.model.script([call(shell('echo "echo two >> log" > tools/end.sh'))]);
  expect(await runs()).toEqual(['one', expect.stringContaining('has changed since you trusted')]);
  await trust(rig);
  expect((await runs())[0]).toBe('one,two');

  configure('echo three >> log');
  expect((await runs())[0]).toBe('one,two');
  expect(await rig.call('settings.notices', { project: rig.project })).toEqual([
    expect.stringContaining('new or changed'),
  ]);
});

test("a project cannot switch off the person's hooks, and planning runs only those that guard", async () => {
  const rig = await startRig();
  const hooks = { PreToolUse: [hook('touch guarded')], Stop: [hook('touch formatted')] };
  put(join(rig.user, '.claude/settings.json'), JSON.stringify({ hooks }));
  rig.put('.claude/settings.json', '{ "disableAllHooks": true }');
  rig.model.script([call(['list_files', {}])]);
  await rig.run('Plan.', { mode: 'plan' });
  expect(['guarded', 'formatted'].map(rig.has)).toEqual([true, false]);
});
