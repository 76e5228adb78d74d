import { Fault } from '#shared/errors.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { askGit, git, outputOf, runProgram } from '../../workspace/git/git.ts';
import { currentBranch } from './commit.ts';

async function remoteFor(checkout: Checkout, branch: string): Promise<string> {
  const remotes = (await git(checkout, ['remote'])).split('\n').filter(Boolean);
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const chosen = await Promise.all(keys.map((key) => askGit(checkout, ['config', '--get', key])));
  const remote = [...chosen, 'origin', ...remotes].find((name) => name && remotes.includes(name));
  if (!remote) throw new Fault('This repository has no remote to push to. Add one with `git remote add`.', 'usage');
  return remote;
}

async function isTrunk(checkout: Checkout, remote: string, branch: string): Promise<boolean> {
  const head = await askGit(checkout, ['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`]);
  return branch === 'main' || branch === 'master' || head === `refs/remotes/${remote}/${branch}`;
}

interface Destination {
  remote: string;
  branch: string;
  /** The branch's name on the remote. */
  head: string;
}

/** Where a push would go, or a `Fault` that says what is missing. The trunk is never pushed: `spare` stands in for it. */
export async function destinationOf(checkout: Checkout, spare: string): Promise<Destination> {
  await runProgram(checkout, 'gh', ['--version']).catch(() => {
    throw new Fault('Opening a pull request needs the GitHub CLI, `gh`, which is not installed.', 'usage');
  });
  const branch = await currentBranch(checkout);
  const remote = await remoteFor(checkout, branch);
  return { remote, branch, head: (await isTrunk(checkout, remote, branch)) ? spare : branch };
}

/** Pushes the checkout's branch, never by force, and returns the address of its pull request. */
export async function openPullRequest(
  checkout: Checkout,
  { remote, branch, head }: Destination,
  { title, body }: { title: string; body: string },
): Promise<string> {
  const push = ['push', ...(head === branch ? ['--set-upstream'] : []), '--', remote, `HEAD:refs/heads/${head}`];
  outputOf(await runProgram(checkout, 'git', push), 'git push');
  const create = ['pr', 'create', `--head=${head}`, `--title=${title}`, '--body-file=-'];
  const exit = await runProgram(checkout, 'gh', create, { input: body, env: { GH_PROMPT_DISABLED: '1' } });
  const existing = /already exists:\s+(https?:\S+)/.exec(exit.stderr)?.[1];
  return existing ?? outputOf(exit, `${head} was pushed, but gh pr create`).toString().trim().split('\n').at(-1) ?? '';
}
