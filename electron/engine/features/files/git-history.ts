// Git's history for agents that have no shell.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { isDirectory, pathWithin, type ResolvedPath } from '../../base/paths.ts';
import type { Call } from '../../calls/tool.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { git, splitNul } from '../../workspace/git/git.ts';

const MAX_COMMITS = 2000;
const MAX_FILES = 300;
const PLAIN = ['--no-color', '--no-ext-diff', '--no-textconv', '--no-renames', '--no-show-signature'];

/** A commit's message and its changes under `path`, without the files that would need approval. */
async function showCommit(
  checkout: Checkout,
  call: Call,
  revision: string,
  path: string,
  real: string,
): Promise<string> {
  const commit = await git(checkout, ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]).catch(
    (error: unknown) => {
      if (!(error instanceof Fault)) throw error;
      throw new Fault(`history must be "log", "blame" or a commit, and there is no commit ${revision}.`);
    },
  );
  const show = ['show', ...PLAIN, '--diff-merges=first-parent', '--submodule=short'];
  const changed = splitNul(await git(checkout, [...show, '--name-only', '-z', '--format=', commit, '--', path]));
  const actionFor = call.readingRule(real);
  const readable = changed.filter((file) => {
    const place = join(checkout.root, file);
    return place === real || actionFor(place) === 'allow';
  });
  const files = readable.slice(0, MAX_FILES);
  const notes = [
    changed.length === 0 && '[It changed nothing at that path.]',
    readable.length < changed.length && '[Protected files were left out.]',
    files.length < readable.length &&
      `[Only ${MAX_FILES} of ${readable.length} files are shown. Name a narrower path.]`,
  ];
  const message = await git(checkout, ['show', ...PLAIN, '--no-patch', '--format=medium', commit]);
  const patch = files.length > 0 && (await git(checkout, [...show, '--format=', commit, '--', ...files]));
  return [message, ...notes, patch].filter(Boolean).join('\n');
}

/** `what` is `log`, `blame` or a commit. */
export async function readHistory(
  checkouts: Checkouts,
  call: Call,
  place: ResolvedPath,
  what: string,
): Promise<string> {
  const checkout = await checkouts.repository(call.run.session.cwd);
  const within = pathWithin(checkout.root, place.real);
  if (within === undefined) throw new Fault(`${place.shown} is outside this repository.`);
  const path = within || '.';
  if (what === 'blame') return git(checkout, ['blame', '--no-textconv', '--date=short', '--', path]);
  if (what !== 'log') return showCommit(checkout, call, what, path, place.real);
  const follow = existsSync(place.real) && !isDirectory(place.real) ? ['--follow'] : [];
  const format = ['--no-show-signature', '--date=short', '--format=%h %ad %an: %s', `--max-count=${MAX_COMMITS}`];
  return (await git(checkout, ['log', ...format, ...follow, '--', path])) || `No commit has changed ${place.shown}.`;
}
