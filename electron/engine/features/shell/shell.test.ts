import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const shell = (command: string | string[], more = {}): [string, object] => ['shell', { command, ...more }];
const results = (rig: Rig, id: string) => rig.events(id, 'result').map(({ result }) => result);
const outputs = (rig: Rig, id: string) => results(rig, id).map(({ output }) => output);

test('a command runs in the folder that it names, under any name for it, and can be undone', async () => {
  const rig = await startRig(AUTO);
  rig.put('build/keep.txt', 'root');
  rig.put('web/build/old.txt', 'stale');
  rig.git('init', '-q');
  const names = ['workdir', 'directory', 'dir_path', 'workingDirectory'];
  rig.model.script([
    call(
      shell('rm -r build', { cwd: 'web' }),
      shell('rm -r build', { cwd: 'wbe' }),
      shell('rm -r build', { cwd: 'build/keep.txt' }),
      shell('pwd', { cwd: rig.project }),
      ...names.map((name) => shell('pwd', { [name]: 'web' })),
    ),
  ]);
  const id = await rig.run();
  expect([rig.has('build/keep.txt'), rig.has('web/build')]).toEqual([true, false]);
  expect(outputs(rig, id).slice(1)).toEqual([
    expect.stringContaining('There is no folder wbe'),
    expect.stringContaining('There is no folder build/keep.txt'),
    `${rig.project}\n[Exit code 0]`,
    ...names.map(() => `${rig.path('web')}\n[Exit code 0]`),
  ]);
  const labels = rig.events(id, 'call').map(({ label }) => label);
  expect(labels.slice(0, 2)).toEqual(['Running in web: rm -r build', 'Running pwd']);
  const { files } = await rig.call('changes.list', { sessionId: id });
  expect(files.map(({ path }) => path)).toEqual(['web/build/old.txt']);
});

test('a command is judged in the folder where it would run', async () => {
  const rules = [
    { action: 'allow', command: 'touch' },
    { action: 'deny', path: 'private/**' },
  ];
  const rig = await startRig({ permissions: { mode: 'edits', rules } }, { answers: 'nothing' });
  for (const path of ['private/notes', 'web/a', '.git/hooks/a']) rig.put(path, 'text');
  put(`${rig.user}/diary`, 'text');
  symlinkSync(rig.user, rig.path('link'));
  const cases = [
    ['cat a', 'web', 'text'],
    ['cat notes', 'private', 'Refused'],
    ['cat ../private/notes', 'web', 'Refused'],
    ['ls', '~', 'outside the project'],
    ['ls', 'link', 'outside the project'],
    ['touch pre-commit', '.git/hooks', 'controls what git'],
  ] as const;
  rig.model.script([call(...cases.map(([command, cwd]) => shell(command, { cwd })))]);
  expect(outputs(rig, await rig.run())).toEqual(cases.map(([, , said]) => expect.stringContaining(said)));
});

test('the approval shows where a command would run', async () => {
  const rig = await startRig();
  rig.put('web app/a', '');
  rig.model.script([call(shell('rm a', { cwd: 'web app' }))]);
  await rig.start();
  await expect.poll(rig.requests).toMatchObject([{ verb: 'run', subject: "cd 'web app' && rm a" }]);
});

test("a worktree's command cannot name the main checkout as its folder", async () => {
  const rig = await startRig(AUTO);
  rig.put('a.txt', 'mine');
  rig.git('init', '-q');
  rig.git('add', '-A');
  rig.git('commit', '-qm', 'Start');
  rig.model.script([call(shell('rm a.txt', { cwd: rig.project }))]);
  const id = await rig.run('Go.', { isolation: 'worktree' });
  expect([rig.has('a.txt'), ...outputs(rig, id)]).toEqual([true, expect.stringContaining('another checkout')]);
});

test('a command can be a list of words', async () => {
  const rig = await startRig(AUTO);
  const commands = [['bash', '-lc', 'echo $((1 + 1))'], ['echo', "it's", '$HOME', '>', 'x'], ['echo one'], '[ 1 ]'];
  rig.model.script([call(...commands.map((command) => shell(command)))]);
  const printed = outputs(rig, await rig.run()).map((output) => output.replace('\n[Exit code 0]', ''));
  expect(printed).toEqual(['2', "it's $HOME > x", 'one', '(no output)']);
});

test('a timeout that looks like milliseconds is pointed out, and cannot hold the agent for hours', async () => {
  const rig = await startRig(AUTO);
  rig.model.script([
    call(
      shell('echo hi', { timeout: 120_000 }),
      shell('echo hi', { timeout: 3600 }),
      shell('echo hi', { timeout: 1_800_000 }),
      shell('sleep 600', { timeout_ms: 100 }),
      shell('echo hi', { timeout: 5, timeout_ms: 100 }),
      shell('while [ ! -e go ]; do sleep 0.05; done', { timeout: 2000 }),
      shell('touch go'),
    ),
  ]);
  expect(outputs(rig, await rig.run())).toEqual([
    expect.stringMatching(/^hi\n.*in seconds.*pass 120\b/s),
    'hi\n[Exit code 0]',
    expect.stringMatching(/not run.*seconds, not milliseconds/s),
    expect.stringContaining('Timed out after 0.1 s'),
    expect.stringMatching(/not run.*timeout_ms/s),
    expect.stringMatching(/^After 2 s, the command was moved to the background.*in seconds/s),
    expect.anything(),
  ]);
});

const LINE = `say "it's" $HOME \\n`;
const patchOf = (name: string) => `*** Begin Patch\n*** Add File: ${name}\n+${LINE}\n*** End Patch`;

test('apply_patch through the shell is an apply_patch call', async () => {
  const rig = await startRig();
  rig.put('web/my app/a', '');
  const forms: Record<string, (patch: string) => [string, object]> = {
    a: (patch) => shell(`apply_patch <<'EOF'\n${patch}\nEOF\n`),
    b: (patch) => shell(`applypatch << PATCH\n${patch}\nPATCH`),
    c: (patch) => shell(`apply_patch '${patch.replaceAll("'", `'\\''`)}'`),
    d: (patch) => shell(`apply_patch "${patch.replace(/["$\\]/g, '\\$&')}"`),
    e: (patch) => shell(['apply_patch', patch]),
    f: (patch) => shell(['bash', '-lc', `apply_patch <<"EOF"\n${patch}\nEOF`]),
    g: (patch) => shell(`cat <<'EOF' | apply_patch\n${patch}\nEOF`),
    h: (patch) => shell(`apply_patch "$(cat <<'EOF'\n${patch}\nEOF\n)"`),
    i: (patch) => shell(`apply_patch <<'EOF'\r\n${patch}\r\n`),
    j: (patch) => shell(`bash -lc "apply_patch <<'EOF'\n${patch.replace(/["$\\]/g, '\\$&')}\nEOF"`),
    m: (patch) => shell(`apply_patch <<-EOF\n${patch.replace(/^/gm, '\t')}\n\tEOF`),
    'web/k': (patch) => shell(`cd web && apply_patch <<'EOF'\n${patch}\nEOF`),
    'web/my app/l': (patch) => shell(`cd "my app" && apply_patch <<'EOF'\n${patch}\nEOF`, { workdir: 'web' }),
  };
  rig.model.script([call(...Object.entries(forms).map(([path, form]) => form(patchOf(path.slice(-1)))))]);
  const id = await rig.run();
  expect(results(rig, id).map(({ detail, output }) => detail?.kind ?? output)).toEqual(
    Object.keys(forms).map(() => 'diffs'),
  );
  for (const path of Object.keys(forms)) expect([path, rig.read(path)]).toEqual([path, `${LINE}\n`]);
});

test('a patch that shares its command with others is refused whole, and one that is only text is left alone', async () => {
  const rig = await startRig(AUTO);
  const patch = patchOf('a');
  rig.model.script([
    call(
      shell(`apply_patch <<'EOF'\n${patch}\nEOF\ntouch b`),
      shell(`apply_patch <<'EOF'\n${patch}\n  EOF\ntouch b`),
      shell(`touch b && apply_patch <<'EOF'\n${patch}\nEOF`),
      shell(`cd $HOME && apply_patch <<'EOF'\n${patch}\nEOF`),
      shell(`apply_patch <<EOF\n${patch.replace('$', '\\$')}\nEOF`),
      shell(`cat > notes <<'END'\napply_patch <<'EOF'\n${patch}\nEOF\nEND`),
    ),
  ]);
  const said = outputs(rig, await rig.run());
  expect(said.slice(0, 5)).toEqual(Array(5).fill(expect.stringMatching(/not run.*apply_patch tool/)));
  expect(['a', 'b', 'notes'].map(rig.has)).toEqual([false, false, true]);
});

test('an agent without apply_patch does not get it through the shell', async () => {
  const rig = await startRig(AUTO);
  put(`${rig.home}/agents/runner.md`, '---\ndescription: Runs.\ntools: Bash\n---\nRun.');
  rig.model.script([call(shell(['apply_patch', patchOf('a')]))]);
  const id = await rig.run('Go.', { agent: 'runner' });
  expect([rig.has('a'), ...outputs(rig, id)]).toEqual([false, expect.stringContaining('no tool "apply_patch"')]);
});
