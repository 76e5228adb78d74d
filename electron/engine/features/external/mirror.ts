import { z } from 'zod';
import { objectId, type WorkerMethod } from '#shared/api/worker.ts';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { Locks } from '../../base/locks.ts';
import type { Run } from '../../sessions/run.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { objectsOf, pack, recentCommits, refuseMany, unpack } from '../../workspace/git/packs.ts';
import { changesBetween, touchesRepository } from '../../workspace/git/trees.ts';
import type { Writer } from '../../workspace/writer.ts';
import type { ReadyWorktree } from '../worktrees/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import type { FarWorktree } from './far-worktrees.ts';
import { Refusal } from './link.ts';

const OBJECTS_AT_ONCE = 50_000;
const lacksSchema = z.object({ objects: z.array(objectId) });
const lookSchema = z.object({ tree: objectId.optional(), pieces: z.int() });
const pieceSchema = z.object({ base64: z.string() });
const releaseSchema = z.object({ kept: z.string().optional() });

export interface MirrorDeps {
  worktrees: Worktrees;
  writer: Writer;
  farWorktrees: KeyValueTable<FarWorktree>;
}

export type AskWorker = (method: WorkerMethod, params: object) => Promise<unknown>;

/**
 * Keeps a session's worktree here in step with the one that it works in on another machine. So its diff, checks and
 * landing are those of any other session.
 */
export class Mirror {
  readonly #deps: MirrorDeps;
  readonly #ask: AskWorker;
  readonly #far: FarWorktree;
  readonly #turns = new Locks();
  #pullWaits = false;

  constructor(deps: MirrorDeps, ask: AskWorker, far: FarWorktree) {
    this.#deps = deps;
    this.#ask = ask;
    this.#far = far;
  }

  /** Takes what has changed there, and then gives what has changed here. */
  exchange(): Promise<void> {
    return this.#turns.hold('files', async () => this.#push(await this.#pull()));
  }

  /** The agent may have changed a file. What fails here is tried again, and told, at the end of its turn. */
  pullSoon(): void {
    if (this.#pullWaits) return;
    this.#pullWaits = true;
    const pull = (): Promise<unknown> => {
      this.#pullWaits = false;
      return this.#pull();
    };
    void this.#turns.hold('files', pull).catch(rethrowBug);
  }

  /** Takes the last changes, and has the far worktree removed. */
  release(run: Run): Promise<void> {
    return this.#turns.hold('files', async () => {
      await this.#pull();
      const { kept } = releaseSchema.parse(await this.#ask('worker.release', {}));
      if (kept)
        run.record({ type: 'notice', level: 'warning', text: `Its worktree on ${this.#far.worker} was kept. ${kept}` });
      if (kept) this.#remember({ kept: true });
      else this.#deps.farWorktrees.delete(this.#far.remoteId);
    });
  }

  settled(): Promise<unknown> {
    return this.#turns.settled();
  }

  #remember(change: Partial<FarWorktree>): void {
    const { farWorktrees } = this.#deps;
    farWorktrees.put(this.#far.remoteId, { ...farWorktrees.get(this.#far.remoteId), ...this.#far, ...change });
  }

  async #own(): Promise<{ worktree: ReadyWorktree; checkout: Checkout }> {
    const worktree = this.#deps.worktrees.of(this.#far.sessionId);
    if (!worktree) throw new Fault('Its worktree here has been removed.');
    return { worktree, checkout: await this.#deps.worktrees.checkout(worktree) };
  }

  /** Returns the files that are there, unless there is no worktree. */
  async #pull(): Promise<string | undefined> {
    const { worktrees, writer, farWorktrees } = this.#deps;
    const since = farWorktrees.get(this.#far.remoteId)?.agreed;
    if (!since) return undefined;
    const { tree, pieces: count } = lookSchema.parse(await this.#ask('worker.look', { since }));
    if (!tree || tree === since) return tree;
    refuseMany(count);
    const pieces: string[] = [];
    while (pieces.length < count) pieces.push(pieceSchema.parse(await this.#ask('worker.send', {})).base64);
    const { worktree, checkout } = await this.#own();
    await unpack(checkout, pieces, { strict: true });
    await writer.hold(checkout, async (files) => {
      const here = await worktrees.files({ ...worktree, base: since }, { whole: true });
      const merged = await mergeTrees(checkout, since, here, tree);
      const changes = await changesBetween(checkout, here, merged.tree);
      const nested = changes.find(touchesRepository);
      if (nested)
        throw new Fault(`It changed the submodule or nested repository ${nested.path}, which cannot be brought here.`);
      await files.apply(changes);
      if (merged.conflicts.length > 0)
        worktrees.update(worktree.id, { unresolved: [...(worktree.unresolved ?? []), ...merged.conflicts] });
    });
    this.#remember({ agreed: tree });
    return tree;
  }

  async #push(there: string | undefined): Promise<void> {
    const { worktree, checkout } = await this.#own();
    const { start } = worktree;
    const tree = await this.#deps.worktrees.files(worktree, { whole: true });
    if (tree === there) return;
    const commits = there ? [start] : await recentCommits(checkout, start);
    const unknown = new Set(there ? [] : await this.#lacks(commits));
    const known = [
      ...commits.filter((id) => !unknown.has(id)),
      ...commits.slice(0, 1).flatMap((id) => (unknown.has(id) ? [] : `${id}^{tree}`)),
    ];
    const pieces = await pack(checkout, await this.#lacks(await objectsOf(checkout, [start, tree], known)));
    for (const [at, base64] of pieces.entries())
      await this.#ask('worker.receive', { base64, last: at === pieces.length - 1 });
    // It is entered first, so that a worktree is not forgotten when the answer is lost.
    this.#remember({ agreed: there });
    await this.#ask('worker.put', { start, from: there, tree });
    this.#remember({ agreed: tree });
  }

  async #lacks(objects: string[]): Promise<string[]> {
    const lacked: string[][] = [];
    for (let at = 0; at < objects.length; at += OBJECTS_AT_ONCE)
      lacked.push(
        lacksSchema.parse(await this.#ask('worker.lacks', { objects: objects.slice(at, at + OBJECTS_AT_ONCE) }))
          .objects,
      );
    const wanted = new Set(lacked.flat());
    // The far side chooses only among what it was offered, not from all that the repository holds.
    return objects.filter((id) => wanted.has(id));
  }
}

/** Has a worker remove the worktrees that sessions left on it when they moved on, or were deleted. */
export async function releaseAbandoned(
  { farWorktrees }: MirrorDeps,
  ask: AskWorker,
  isAbandoned: (far: FarWorktree) => boolean,
): Promise<void> {
  for (const { remoteId } of farWorktrees.list().filter((far) => !far.kept && isAbandoned(far))) {
    try {
      await ask('worker.release', { sessionId: remoteId, abandoned: true });
      farWorktrees.delete(remoteId);
    } catch (error) {
      // The process that was cut off may still hold it. The next connection tries again.
      if (!(error instanceof Refusal)) throw error;
    }
  }
}
