// llama.cpp and LiteLLM: installing them from conda-forge, and starting them on loopback.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, systemCode } from '#shared/errors.ts';
import { put } from '#testing/scratch.ts';
import { cacheFolder } from '../../electron/engine/base/folders.ts';
import { run } from '../command.ts';
import { until } from '../trial.ts';

/** conda-forge's LiteLLM leaves out what its proxy needs. */
const PROXY_NEEDS =
  'apscheduler backoff boto3 cryptography email-validator fastapi mcp orjson pyjwt pynacl python-multipart pyyaml rich uvicorn uvloop websockets';
const PACKAGES = {
  'llama-server': ['llama.cpp=9222=cpu*'],
  litellm: ['litellm=1.82.6', 'python=3.12', ...PROXY_NEEDS.split(' ')],
};
type Program = keyof typeof PACKAGES;

/** The trial has a network of its own, so no port is taken. */
export const LLAMA_URL = 'http://127.0.0.1:8080';
export const LITELLM_URL = 'http://127.0.0.1:4000';
export const DUMMY_KEY = 'sk-dummy';

const prefixOf = (program: string): string => join(cacheFolder(process.env), 'real-servers', program);

export function installServers(): void {
  for (const [program, packages] of Object.entries(PACKAGES)) {
    const stamp = join(prefixOf(program), 'installed.txt');
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === packages.join()) continue;
    if (spawnSync('micromamba', ['--version']).error) {
      throw new Fault(
        'This test installs llama.cpp and LiteLLM with micromamba, which is not on the PATH. See https://mamba.readthedocs.io for how to install it.',
      );
    }
    console.log(`Installing ${packages[0]} from conda-forge into ${prefixOf(program)}`);
    run([
      'micromamba',
      'create',
      '-yq',
      '-p',
      prefixOf(program),
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ]);
    writeFileSync(stamp, packages.join());
  }
}

async function answers(url: string): Promise<boolean> {
  try {
    return (await fetch(`${url}/v1/models`, { headers: { authorization: `Bearer ${DUMMY_KEY}` } })).ok;
  } catch (error) {
    if (error instanceof TypeError && systemCode(error.cause)) return false;
    throw error;
  }
}

/** Resolves once it answers. It is killed when this process exits, and logs to `PROGRAM.log` in `folder`. */
async function start(program: Program, url: string, folder: string, args: string[], env = {}): Promise<void> {
  const { hostname, port } = new URL(url);
  const log = join(folder, `${program}.log`);
  const output = openSync(log, 'w');
  const child = spawn(join(prefixOf(program), 'bin', program), ['--host', hostname, '--port', port, ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...env },
    stdio: ['ignore', output, output],
  });
  await once(child, 'spawn');
  process.on('exit', () => child.kill('SIGKILL'));
  child.unref();
  await until(`${program} to start`, () => {
    if (child.exitCode === null && child.signalCode === null) return answers(url);
    throw new Fault(`${program} did not start:\n${readFileSync(log, 'utf8').slice(-2000)}`);
  });
}

export function startLlama(folder: string, modelFile: string): Promise<void> {
  const args = ['--model', modelFile, '--alias', 'tiny', '--jinja', '--api-key', DUMMY_KEY];
  return start('llama-server', LLAMA_URL, folder, [
    ...args,
    '--ctx-size',
    '131072',
    '--parallel',
    '4',
    '--threads',
    '1',
  ]);
}

/** Serves llama.cpp's model as `chat` and `anthropic`, after the format that it is asked in. */
export function startLiteLlm(folder: string): Promise<void> {
  // LiteLLM loses the start of a call's arguments when it turns a chat stream into Anthropic's, so that is not tried.
  const upstreams = {
    chat: { model: 'hosted_vllm/tiny', api_base: `${LLAMA_URL}/v1`, api_key: DUMMY_KEY },
    anthropic: { model: 'anthropic/tiny', api_base: LLAMA_URL, api_key: DUMMY_KEY },
  };
  const models = Object.entries(upstreams).map(([name, upstream]) => ({ model_name: name, litellm_params: upstream }));
  put(join(folder, 'litellm.yaml'), JSON.stringify({ model_list: models }));
  // conda-forge has no fastapi-sso, from which the proxy imports names for a sign-in page that is not used.
  const anyName =
    'import pydantic\ndef __getattr__(name):\n    if name[0] == "_": raise AttributeError(name)\n    return type(name, (pydantic.BaseModel,), {})\n';
  for (const name of ['base', 'microsoft']) put(join(folder, 'python/fastapi_sso/sso', `${name}.py`), anyName);
  return start('litellm', LITELLM_URL, folder, ['--config', 'litellm.yaml'], {
    PYTHONPATH: join(folder, 'python'),
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True',
  });
}
