// What a confined command may change of a repository: nothing that makes git run a program outside the sandbox later.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { absolutePath } from '../../base/paths.ts';
import type { Checkout } from '../git/checkout.ts';
import { askGit, splitNul } from '../git/git.ts';
import type { Layout } from './layout.ts';

const AGENT_BRANCHES = 'refs/heads/coppice';
/** What git in a worktree reads from the main repository. */
const SHARED = 'HEAD config packed-refs refs reftable logs hooks info shallow worktrees modules'.split(' ');

/** What the repository's settings name outside its git folder. */
interface NamedPaths {
  hooks: string[];
  includes: string[];
  perWorktreeConfig: boolean;
}

async function readNamedPaths(checkout: Checkout, home: string): Promise<NamedPaths> {
  const keys = '^(core\\.hookspath|include(if\\..*)?\\.path|extensions\\.worktreeconfig)$';
  const fields = splitNul((await askGit(checkout, ['config', '-z', '--show-origin', '--get-regexp', keys])) ?? '');
  const named: NamedPaths = { hooks: [], includes: [], perWorktreeConfig: false };
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const file = /^file:(.*)/s.exec(fields[at] ?? '')?.[1];
    const [key, value] = (fields[at + 1] ?? '').split('\n');
    if (!file || !value) continue;
    if (key === 'extensions.worktreeconfig') named.perWorktreeConfig = true;
    else if (key !== 'core.hookspath')
      named.includes.push(absolutePath(value, dirname(resolve(checkout.root, file)), home));
    else {
      const hooks = resolve(absolutePath(value, checkout.root, home));
      // Husky's own folder only passes each hook on to the folder above.
      named.hooks.push(basename(hooks) === '_' ? dirname(hooks) : hooks);
    }
  }
  return named;
}

const known = new WeakMap<Checkout, { stamp: string; paths: NamedPaths }>();

/** Asks git only when a settings file has changed, since that costs as much as the rest of the sandbox. */
export async function namedPaths(checkout: Checkout, home: string): Promise<NamedPaths> {
  const last = known.get(checkout);
  const files = [
    join(checkout.commonDir, 'config'),
    join(checkout.gitDir, 'config.worktree'),
    join(home, '.gitconfig'),
  ];
  const stamp = files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
  const paths = last?.stamp === stamp ? last.paths : await readNamedPaths(checkout, home);
  known.set(checkout, { stamp, paths });
  return paths;
}

/** The person's own checkout: its index and branches are the session's to work with. */
function layOutOwn(layout: Layout, { gitDir, commonDir }: Checkout): void {
  layout.set(commonDir, 'write');
  for (const name of ['hooks', 'info', 'modules', 'worktrees']) layout.protect(join(commonDir, name), {});
  for (const name of ['config', 'refs/coppice', AGENT_BRANCHES]) layout.protect(join(commonDir, name));
  // Git takes its settings and hooks from wherever this file points. A dot points at the folder itself.
  layout.protect(join(commonDir, 'commondir'), { text: '.\n' });
  if (gitDir === commonDir) return;
  layout.set(gitDir, 'write');
  for (const name of ['index', 'HEAD', 'config.worktree']) layout.protect(join(commonDir, name));
}

/** An agent's worktree: it adds objects and moves its own branch. */
function layOutAgents(layout: Layout, { gitDir, commonDir }: Checkout, branch: string | undefined): void {
  // Git cannot end a rebase or a cherry-pick without making packed-refs.lock here.
  layout.set(commonDir, 'scratch');
  // Were this missing, `git pack-refs` would move the branch into the scratch folder.
  writeFileSync(join(commonDir, 'packed-refs'), '', { flag: 'a' });
  for (const name of SHARED) layout.set(join(commonDir, name), 'read');
  for (const name of ['objects', 'lfs']) layout.set(join(commonDir, name), 'write');
  for (const name of ['objects/pack', 'objects/info']) layout.protect(join(commonDir, name));
  layout.set(gitDir, 'write');
  if (!branch) return;
  // A branch is moved through a lock file beside it, so its whole folder must be writable.
  const branches = join(commonDir, AGENT_BRANCHES);
  for (const folder of [branches, join(commonDir, 'logs', AGENT_BRANCHES)]) {
    mkdirSync(folder, { recursive: true });
    layout.set(folder, 'write');
  }
  for (const name of readdirSync(branches)) {
    if (name !== basename(branch) && !name.endsWith('.lock')) layout.protect(join(branches, name));
  }
}

/** Each submodule's `.git` file says where its settings and hooks are. */
function protectSubmodules(layout: Layout, { root, gitDir }: Checkout): void {
  layout.protect(join(gitDir, 'modules'), {});
  const list = join(root, '.gitmodules');
  if (!existsSync(list) || !statSync(list).isFile()) return;
  for (const [, path = ''] of readFileSync(list, 'utf8').matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*)/gm)) {
    layout.protect(join(root, path.trim(), '.git'));
  }
}

/** `agents` is given for a worktree that Coppice made. */
export async function layOutRepository(
  layout: Layout,
  checkout: Checkout,
  home: string,
  agents?: { branch?: string },
): Promise<void> {
  const { hooks, includes, perWorktreeConfig } = await namedPaths(checkout, home);
  const { root, gitDir, commonDir } = checkout;
  layout.show(root);
  if (agents) layOutAgents(layout, checkout, agents.branch);
  else layOutOwn(layout, checkout);
  if (gitDir !== join(root, '.git')) layout.protect(join(root, '.git'));
  if (gitDir !== commonDir) for (const name of ['commondir', 'gitdir']) layout.protect(join(gitDir, name));
  layout.protect(join(gitDir, 'config.worktree'), perWorktreeConfig ? { text: '' } : undefined);
  protectSubmodules(layout, checkout);
  for (const folder of hooks) if (folder !== root) layout.protect(folder, {});
  for (const file of includes) layout.protect(file, { text: '' });
}
