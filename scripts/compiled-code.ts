// V8 compiles a function when it is first called. So the code that a start needs is what a short job leaves behind.
import { execFile } from 'node:child_process';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { serialize } from 'node:v8';
import { makeScratch } from '#testing/scratch.ts';
import { call, delegate, startModel } from '#testing/scripted-model.ts';

const FILE = resolve(`dist/node-${process.versions.node}-${process.arch}.code`);
const DRAFT = `${FILE}.draft`;
const JOB_MS = 60_000;

const KEEP_CODE = `
  import { writeFileSync } from 'node:fs';
  import { basename } from 'node:path';
  import { serialize } from 'node:v8';
  import vm from 'node:vm';
  const scripts = [];
  vm.Script = class extends vm.Script {
    constructor(source, options) {
      super(source, options);
      scripts.push(['./' + basename(options.filename), this]);
    }
  };
  process.on('exit', () => {
    const code = new Map(scripts.map(([name, script]) => [name, script.createCachedData()]));
    writeFileSync(${JSON.stringify(DRAFT)}, serialize(code));
  });`;

/** A lead and a subagent read a file. Resolves to what went wrong, if anything did. */
async function runShortJob(): Promise<Error | null> {
  const scratch = makeScratch();
  const read = call(['read_file', { path: 'a.txt' }]);
  const model = await startModel(({ who, step }) => (who === 'lead' ? [read, call(delegate('child'))] : [read])[step]);
  scratch.put('a.txt', 'A line.\n');
  const preload = `--import=data:text/javascript,${encodeURIComponent(KEEP_CODE)}`;
  const args = [preload, resolve('dist/cli.js'), 'run', '--auto', '--model', 'scripted', 'Begin.'];
  const options = { cwd: scratch.project, env: { ...scratch.env, OPENAI_BASE_URL: model.url }, timeout: JOB_MS };
  const failure = await new Promise<Error | null>((done) => execFile(process.execPath, args, options, done));
  model.close();
  scratch.remove();
  return failure;
}

/** Keeps V8's code for `electron/cli/start.ts`. The command works without it, so a failure does not fail the build. */
export async function keepCompiledCode(): Promise<void> {
  writeFileSync(FILE, serialize(new Map()));
  const failure = await runShortJob();
  if (!failure) return renameSync(DRAFT, FILE);
  for (const file of [FILE, DRAFT]) rmSync(file, { force: true });
  console.warn(
    `The command will start more slowly, since a trial of it failed:\n${failure.message.replace(/^.*\n/, '')}`,
  );
}
