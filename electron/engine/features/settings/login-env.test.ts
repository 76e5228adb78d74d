import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call } from '#testing/scripted-model.ts';
import { identify } from '../../base/process-identity.ts';
import { loginEnv } from '../../workspace/login-env.ts';

const onPosix = test.skipIf(process.platform === 'win32');
const KEY = 'sk-from-the-profile-0123';

async function startWith(profile: string, fromDock: boolean) {
  const rig = await startRig({}, { fromDock, env: { SSH_AUTH_SOCK: '/from/dock' } });
  const providers = { mine: { baseURL: rig.model.url, apiKeyEnv: 'MY_KEY' } };
  rig.configure({ ...AUTO, providers, model: 'mine/scripted' });
  const variables = `MY_KEY=${KEY} COPY="Bearer ${KEY}" OPENAI_API_KEY=sk-other-0123 ALSO=sk-other-0123 SSH_AUTH_SOCK=/mine`;
  put(join(rig.user, '.bash_profile'), `${profile}\nexport ${variables} NOTE='a=b\nc'\n`);
  await rig.restart();
  const keys: unknown[] = [];
  rig.model.script([
    (response) => {
      keys.push(response.req.headers.authorization);
      call(['shell', { command: 'env' }])(response);
    },
  ]);
  return { ...rig, keys };
}

onPosix("from a dock, the login shell's keys reach the provider, and its other variables reach commands", async () => {
  const rig = await startWith('echo Welcome; seq 200000; sleep 3 &', true);
  await rig.run();
  expect(rig.keys).toEqual([`Bearer ${KEY}`]);
  const [printed] = rig.model.requests[1]?.results ?? [];
  expect(printed).toContain('NOTE=a=b\nc\n');
  expect(printed).toContain('SSH_AUTH_SOCK=/mine\n');
  expect(printed).not.toMatch(/MY_KEY|COPY|OPENAI_API_KEY|ALSO/);
  expect(rig.host.env.MY_KEY).toBeUndefined();
});

onPosix('a slow profile does not hold up the start, and the first run waits for it', async () => {
  const rig = await startWith('while [ ! -e ~/go ]; do sleep 0.05; done', true);
  const running = rig.run();
  put(join(rig.user, 'go'), '');
  await running;
  expect(rig.keys).toEqual([`Bearer ${KEY}`]);
});

onPosix('a profile that fails is named in the first session only', async () => {
  const rig = await startWith('exit 1', true);
  const notices = async () => rig.events(await rig.run(), 'notice').filter(({ text }) => text.includes('login shell'));
  expect([(await notices()).length, (await notices()).length]).toEqual([1, 0]);
});

onPosix("from a terminal, that terminal's variables stand", async () => {
  const rig = await startWith('', false);
  await rig.run();
  expect(rig.model.requests[1]?.results[0]).toContain('SSH_AUTH_SOCK=/from/dock\n');
  expect(rig.model.requests[1]?.results[0]).not.toContain('NOTE=');
});

onPosix.each(['sleep 600', 'yes', 'exit 1'])('a profile that runs `%s` is given up on and ended', async (last) => {
  const { user, env, project, read } = await startRig();
  put(join(user, '.bash_profile'), `echo $$ > '${project}/pid'; ${last}`);
  expect(await loginEnv(env, 700)).toBeUndefined();
  await expect.poll(() => identify(Number(read('pid')))).toBeUndefined();
});

onPosix('a prompt that needs what a slow profile sets waits for it', async () => {
  const rig = await startRig({}, { fromDock: true, env: { OPENAI_BASE_URL: '', OPENAI_API_KEY: '' } });
  const variables = `OPENAI_BASE_URL=${rig.model.url} OPENAI_API_KEY=${KEY}`;
  put(join(rig.user, '.bash_profile'), `while [ ! -e ~/go ]; do sleep 0.05; done; export ${variables}\n`);
  await rig.restart();
  const running = rig.run();
  put(join(rig.user, 'go'), '');
  expect(rig.session(await running).status.kind).toBe('done');
});
