// `git commit` would commit whatever a hook has staged, and a formatter that runs `git add` stages the whole file on
// disk, with lines that were meant to stay out. So the hooks are run one by one, in git's order, and the index is
// looked at before it is committed.
import { writeFile } from 'node:fs/promises';
import { Fault } from '#shared/errors.ts';
import { git, outputOf, runProgram, type Workdir } from './git.ts';
import { unstagedPaths } from './snapshot.ts';
import { changesBetween, putEntries, sideOf, treeOf, withIndex } from './trees.ts';
import { headOf } from './worktree.ts';

const runHook = (workdir: Workdir, name: string, ...args: string[]): ReturnType<typeof runProgram> =>
  runProgram(workdir, 'git', ['hook', 'run', '--ignore-missing', name, '--', ...args], { env: { GIT_EDITOR: ':' } });

/** Git tells its hooks who the author is. */
async function withAuthor(workdir: Workdir): Promise<Workdir> {
  const [, name, email] = /^(.*) <(.*)>/.exec(await git(workdir, ['var', 'GIT_AUTHOR_IDENT'])) ?? [];
  return { root: workdir.root, env: { ...workdir.env, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email } };
}

/**
 * Commits `tree` on top of `parent`, which is `HEAD`, with the person's hooks and signing but not their index. What a
 * hook stages is accepted only for the commit's files that were on disk just as `tree` has them: any other may hold
 * what the person saved meanwhile. Returns the new commit.
 */
export async function commitTree(
  workdir: Workdir,
  tree: string,
  parent: string | undefined,
  message: string,
): Promise<string> {
  return withIndex(await withAuthor(workdir), async (indexed, indexFile) => {
    await git(indexed, ['read-tree', tree]);
    await git(indexed, ['update-index', '-q', '--refresh']);
    const own = sideOf(await changesBetween(indexed, parent ?? (await treeOf(workdir, new Map())), tree), 'after');
    for (const path of await unstagedPaths(indexed, true)) own.delete(path);
    const messageFile = `${indexFile}-message`;
    await writeFile(messageFile, await git(indexed, ['stripspace'], { input: message }).then((text) => `${text}\n`));
    outputOf(await runHook(indexed, 'pre-commit'), 'The pre-commit hook');
    outputOf(await runHook(indexed, 'prepare-commit-msg', messageFile, 'message'), 'The prepare-commit-msg hook');
    outputOf(await runHook(indexed, 'commit-msg', messageFile), 'The commit-msg hook');

    const staged = await changesBetween(indexed, tree, await git(indexed, ['write-tree']));
    await putEntries(
      indexed,
      sideOf(
        staged.filter(({ path }) => !own.has(path)),
        'before',
      ),
    );
    if ((await headOf(workdir)) !== parent) {
      throw new Fault('Nothing was committed: the branch moved meanwhile. Commit again.', 'usage');
    }
    await git(indexed, ['commit', '--quiet', `--file=${messageFile}`]);
    return git(workdir, ['rev-parse', 'HEAD']);
  });
}

/** As with git, its failure does not undo the commit. */
export async function runPostCommit(workdir: Workdir): Promise<void> {
  await runHook(workdir, 'post-commit');
}
