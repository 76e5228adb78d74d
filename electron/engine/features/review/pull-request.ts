import { Fault } from '#shared/errors.ts';
import { type ChecksFact, describeTests } from '#shared/landing.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { askGit, git, outputOf, runProgram } from '../../workspace/git/git.ts';
import { currentBranch } from './commit.ts';

async function remoteFor(checkout: Checkout, remotes: string[], branch: string): Promise<string> {
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const chosen = await Promise.all(keys.map((key) => askGit(checkout, ['config', '--get', key])));
  // After `gh repo fork`, a branch tracks the repository that was forked, and `origin` is the fork.
  if (chosen[2] === 'upstream') chosen.pop();
  const remote = [...chosen, 'origin', ...remotes].find((name) => name && remotes.includes(name));
  if (!remote) throw new Fault('This repository has no remote to push to. Add one with `git remote add`.', 'usage');
  return remote;
}

async function isTrunk(checkout: Checkout, remote: string, branch: string): Promise<boolean> {
  const head = await askGit(checkout, ['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`]);
  return branch === 'main' || branch === 'master' || head === `refs/remotes/${remote}/${branch}`;
}

/** The remote that `gh` proposes to: the one set with `gh repo set-default`, or else the first by its order of names. */
async function baseRemote(checkout: Checkout, remotes: string[]): Promise<string | undefined> {
  const resolved = await askGit(checkout, ['config', '--get-regexp', '^remote\\..*\\.gh-resolved$', '^base$']);
  const chosen = /^remote\.(.*)\.gh-resolved/.exec(resolved ?? '')?.[1];
  return [chosen, 'upstream', 'github', 'origin', ...remotes].find((name) => name && remotes.includes(name));
}

/** The `OWNER/NAME` in a remote's address. A path on this machine has none. */
function repositoryAt(url = ''): string | undefined {
  return /^(?:\w+:\/\/[^/]+\/|[^/:]{2,}:\/?)([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1];
}

async function forkOf(checkout: Checkout, remotes: string[], remote: string): Promise<Destination['fork']> {
  const urlOf = (name: string): Promise<string | undefined> => askGit(checkout, ['remote', 'get-url', '--', name]);
  const pushUrl = await askGit(checkout, ['config', '--get', `remote.${remote}.pushurl`]);
  const pushed = repositoryAt(pushUrl ?? (await urlOf(remote)));
  const into = repositoryAt(await urlOf((await baseRemote(checkout, remotes)) ?? remote));
  const [owner, theirs] = [pushed, into].map((name) => name?.split('/')[0]);
  return owner && into && owner.toLowerCase() !== theirs?.toLowerCase() ? { owner, into } : undefined;
}

interface Destination {
  remote: string;
  branch: string;
  /** The branch's name on the remote. */
  head: string;
  /** The remote is `owner`'s fork of the repository `into`. */
  fork?: { owner: string; into: string };
}

/** Where a push would go, or a `Fault` that says what is missing. The trunk is never pushed: `spare` stands in for it. */
export async function destinationOf(checkout: Checkout, spare: string, newBranch?: string): Promise<Destination> {
  await runProgram(checkout, 'gh', ['--version']).catch(() => {
    throw new Fault('Opening a pull request needs the GitHub CLI, `gh`, which is not installed.', 'usage');
  });
  const branch = newBranch ?? (await currentBranch(checkout));
  const remotes = (await git(checkout, ['remote'])).split('\n').filter(Boolean);
  const remote = await remoteFor(checkout, remotes, branch);
  const head = (await isTrunk(checkout, remote, branch)) ? spare : branch;
  return { remote, branch, head, fork: await forkOf(checkout, remotes, remote) };
}

/** Says what the checks found, and whether the files that they ran on are those that `HEAD` holds. */
export async function checksSection(checkout: Checkout, checks: ChecksFact, commands: string[]): Promise<string> {
  if (checks.state === 'running') return '### Checks\n\nThey had not finished when this was opened.';
  const [commit = '', tree = ''] = (await git(checkout, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  const failed = checks.failure ? commands.indexOf(checks.failure.command) : commands.length;
  const results = commands.map((command, at) => {
    const result = at < failed ? 'passed ' : at === failed ? 'FAILED ' : 'not run';
    return `    ${result}  ${command.replaceAll('\n', '\n    ')}`;
  });
  const where =
    checks.tree === tree
      ? `which is that of commit ${commit}`
      : `which is **not** that of commit ${commit} (\`${tree}\`): there was uncommitted work beside it, or files have changed since`;
  const tests = checks.tests.length > 0 ? [`Existing tests changed: ${describeTests(checks.tests)}.`] : [];
  const verdict = `${checks.state === 'passed' ? 'Passed' : '**Failed**'} on tree \`${checks.tree}\`, ${where}.`;
  return ['### Checks', verdict, results.join('\n'), ...tests].join('\n\n');
}

/** Pushes the checkout's branch, never by force, and returns the address of its pull request. */
export async function openPullRequest(
  checkout: Checkout,
  { remote, branch, head, fork }: Destination,
  { title, body }: { title: string; body: string },
): Promise<string> {
  const push = ['push', ...(head === branch ? ['--set-upstream'] : []), '--', remote, `HEAD:refs/heads/${head}`];
  outputOf(await runProgram(checkout, 'git', push), 'git push');
  const create = ['pr', 'create', `--head=${fork ? `${fork.owner}:` : ''}${head}`, `--title=${title}`, '--body-file=-'];
  const exit = await runProgram(checkout, 'gh', create, { input: body, env: { GH_PROMPT_DISABLED: '1' } });
  const existing = /already exists:\s+(https?:\S+)/.exec(exit.stderr)?.[1];
  return existing ?? outputOf(exit, `${head} was pushed, but gh pr create`).toString().trim().split('\n').at(-1) ?? '';
}
