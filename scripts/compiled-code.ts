// V8 compiles a function when it is first called. So the code that a start needs is what a short job leaves behind.
import { execFile } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { makeScratch } from '#testing/scratch.ts';
import { call, delegate, startModel } from '#testing/scripted-model.ts';

const FILE = resolve(`dist/node-${process.versions.node}-${process.arch}.code`);
const DRAFT = `${FILE}.draft`;
const JOB_MS = 60_000;

const KEEP_CODE = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { serialize } from 'node:v8';
  import vm from 'node:vm';
  import { crc32 } from 'node:zlib';
  const scripts = [];
  vm.Script = class extends vm.Script {
    constructor(source, options) {
      super(source, options);
      scripts.push([crc32(readFileSync(options.filename)), this]);
    }
  };
  process.on('exit', () => {
    const code = new Map(scripts.map(([checksum, script]) => [checksum, script.createCachedData()]));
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

function writeCode(content: Buffer): void {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(crc32(content));
  writeFileSync(FILE, Buffer.concat([checksum, content]));
}

/** Keeps V8's code for `electron/cli/start.ts`. The command works without it, so a failure does not fail the build. */
export async function keepCompiledCode(): Promise<void> {
  writeCode(serialize(new Map()));
  const failure = await runShortJob();
  if (failure) {
    rmSync(FILE);
    console.warn(`The command will start more slowly. A trial of it failed:\n${failure.message.replace(/^.*\n/, '')}`);
  } else writeCode(readFileSync(DRAFT));
  rmSync(DRAFT, { force: true });
}
