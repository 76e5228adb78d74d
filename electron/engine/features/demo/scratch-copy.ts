import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { quoteWord } from '../../base/shell-words.ts';
import { runToEnd } from '../../base/start-program.ts';
import { SYSTEM } from '../../base/system.ts';
import type { Programs } from '../../workspace/programs.ts';
import { SAMPLE_FILES } from './sample.ts';

async function git(programs: Programs, cwd: string, ...args: string[]): Promise<boolean> {
  const settings = [
    'user.name=Coppice demo',
    'user.email=demo@coppice.invalid',
    'commit.gpgsign=false',
    'core.hooksPath=',
  ];
  const all = [...settings.flatMap((setting) => ['-c', setting]), ...args];
  const exit = await runToEnd({ command: 'git', args: all, cwd, env: await programs.env() }).catch(rethrowBug);
  return exit?.code === 0;
}

export function hasGit(programs: Programs, cwd: string): Promise<boolean> {
  return git(programs, cwd, '--version');
}

/** The installed app may be the only Node on the machine, so the sample's `node` is this process's own runtime. */
export async function writeNodeShim(folder: string): Promise<void> {
  const quoted = quoteWord(process.execPath);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'node'), `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quoted} "$@"\n`, { mode: 0o755 });
  if (!SYSTEM.posix) {
    await writeFile(join(folder, 'node.cmd'), `@set ELECTRON_RUN_AS_NODE=1\r\n@"${process.execPath}" %*\r\n`);
  }
}

/** As a git repository where there is git. */
async function writeSample(programs: Programs, project: string): Promise<void> {
  for (const [name, content] of Object.entries(SAMPLE_FILES)) {
    await mkdir(dirname(join(project, name)), { recursive: true });
    await writeFile(join(project, name), content);
  }
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Open the shop'],
  ])
    await git(programs, project, ...args);
}

/** Hands `open` a fresh copy of the sample under `parent`. The copy stays unless that fails. */
export async function withSample<Value>(
  programs: Programs,
  parent: string,
  open: (project: string) => Promise<Value>,
): Promise<Value> {
  const scratch = await realpath(await mkdtemp(join(parent, 'copy-')));
  const project = join(scratch, 'corner-shop');
  try {
    await writeSample(programs, project);
    return await open(project);
  } catch (error) {
    await rm(scratch, { recursive: true, force: true });
    throw error;
  }
}
