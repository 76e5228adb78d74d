import { join } from 'node:path';
import { put } from '#testing/scratch.ts';
import { call } from '#testing/scripted-model.ts';
import { identify } from '../electron/engine/base/process-identity.ts';
import { expect, test } from './fixture.ts';

/** Runs until the file `NAME.go` appears, or the project is removed. */
const JOB = `echo $$ > "$1.pid"
seq -f "$1: step %g" 20
while [ -e "$1.pid" ] && [ ! -e "$1.go" ]; do sleep 0.05; done
echo "$1 is over"
exit 7
`;

const job = (name: string, background: boolean): [string, object] => [
  'shell',
  { command: `bash job.sh ${name}`, background },
];

test('background commands outlive kill -9, show in their panel and report their end once', async ({ app }) => {
  app.put('job.sh', JOB);
  app.model.script([call(job('server', true), job('build', true), job('watch', true), job('migrate', false))]);
  const running = (name: string) => app.has(`${name}.pid`) && identify(Number(app.read(`${name}.pid`))) !== undefined;
  let page = await app.launch({ settings: { permissions: { mode: 'edits' } } });
  await app.send('Start the server and build the site');
  await page.getByRole('button', { name: /Always allow.*bash job\.sh/ }).click();
  await expect.poll(() => ['server', 'build', 'watch', 'migrate'].every(running)).toBe(true);

  page = await app.restart({ kill: true });
  await expect.poll(() => running('migrate')).toBe(false);
  await page.getByRole('treeitem', { name: /^Interrupted/ }).click();
  await page.getByRole('navigation', { name: 'Panels' }).getByRole('button', { name: 'Background commands' }).click();
  const rows = page.getByRole('list', { name: 'Background commands' }).getByRole('listitem');
  await expect(rows).toContainText(['server: step 20', 'build: step 20', 'watch: step 20']);
  await app.screenshot('commands');

  app.put('build.go', '');
  await expect(rows).toHaveCount(2);
  await page.getByRole('button', { name: /^Resume/ }).click();
  await rows.filter({ hasText: 'job.sh server' }).getByRole('button', { name: 'Stop' }).click();
  await expect(rows).toHaveCount(1);
  expect(running('server')).toBe(false);
  app.put('watch.go', '');
  await expect(page.getByText('No background commands')).toBeVisible();

  const heard = () => app.model.requests.at(-1)?.heard ?? '';
  await expect
    .poll(() =>
      heard()
        .match(/job\.sh \w+\) [^.]+/g)
        ?.sort(),
    )
    .toEqual([
      'job.sh build) ended with exit code 7',
      'job.sh server) was stopped by the person',
      'job.sh watch) ended with exit code 7',
    ]);
  expect(heard()).toContain('build is over');
  expect(heard()).toMatch(/outcome (is )?unknown/i);
  await app.screenshot('commands-empty');
});

test("from a dock, the login shell's variables set up the model, and a command's card names its folder", async ({
  app,
}) => {
  test.skip(process.platform === 'win32');
  const profile = `echo Welcome; export OPENAI_BASE_URL=${app.model.url} OPENAI_API_KEY=sk-profile-0123 STAGE=test`;
  put(join(app.user, '.bash_profile'), profile);
  app.put('web/build/old.txt', '');
  app.model.script([call(['shell', { command: 'rm -r build; echo "$STAGE [$OPENAI_API_KEY]"', cwd: 'web' }])]);
  app.configure({ model: 'scripted', permissions: { mode: 'edits' } });
  const page = await app.launch({ settings: false });
  await app.send('Clean the site');
  await expect(page.getByText('cd web && rm -r build').first()).toBeVisible();
  await app.screenshot('command-folder-asked');
  await page
    .getByRole('button', { name: /^Allow/ })
    .first()
    .click();
  await expect.poll(() => app.model.requests[1]?.results).toEqual(['test []\n[Exit code 0]']);
  expect(app.has('web/build')).toBe(false);
  await page.getByRole('button', { name: 'Ran 1 command' }).click();
  await expect(page.getByRole('button', { name: /Ran in web: rm -r build/ })).toBeVisible();
  await expect(page.getByText('web $ rm -r build')).toBeVisible();
  await app.screenshot('command-folder-ran');
});
