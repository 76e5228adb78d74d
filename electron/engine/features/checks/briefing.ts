import { z } from 'zod';
import { rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { git, splitNul } from '../../workspace/git/git.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { repositoryPrompt } from './prompts.ts';

interface Deps {
  store: Store;
  checkouts: Checkouts;
  worktrees: Worktrees;
}

const STATUS = ['status', '--porcelain', '-z', '--branch', '--no-ahead-behind', '--no-renames', '--ignore-submodules'];

/** Tells a session its branch and the state of its files. It is stored, since a prompt that changed would miss the cache. */
export function briefings({ store, checkouts, worktrees }: Deps): (session: Session) => Promise<string | undefined> {
  const table = store.table('briefings', z.object({ place: z.string(), text: z.string() }));
  /** Siblings that start together share one look. */
  const looking = new Map<string, Promise<string | undefined>>();

  async function look({ id, cwd }: Session): Promise<string | undefined> {
    const checkout = await checkouts.repository(cwd);
    const worktree = worktrees.of(id);
    if (worktree) {
      const inherited = await changesBetween(checkout, worktree.start, worktree.base);
      return repositoryPrompt(
        worktree.branch,
        inherited.map(({ path }) => JSON.stringify(path)),
      );
    }
    const [head = '', ...files] = splitNul(await git(checkout, STATUS));
    const branch = /^## (?:No commits yet on )?(\S+?)(?:\.\.\.|$)/.exec(head)?.[1];
    return repositoryPrompt(
      branch,
      files.map((line) => JSON.stringify(line.slice(3))),
    );
  }

  return async (session) => {
    const { id, cwd } = session;
    const place = `${cwd} ${worktrees.of(id)?.start}`;
    const known = table.get(id);
    if (known?.place === place) return known.text;
    if (!looking.has(cwd))
      looking.set(
        cwd,
        look(session)
          .catch(rethrowBug)
          .finally(() => looking.delete(cwd)),
      );
    const text = await looking.get(cwd);
    if (text) table.put(id, { place, text }, id);
    return text;
  };
}
