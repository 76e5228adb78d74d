import type { CheckRun, LandingResult } from '#shared/landing.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import { type Candidate, reasonOf } from './candidates.ts';

export interface Trial {
  /** The starting files, with all that passed. */
  tree: string;
  verdicts: Map<string, LandingResult>;
}

/** Runs the checks on a tree, and returns the one that failed. */
export type Judge = (tree: string, what: string) => Promise<CheckRun | undefined>;

/** Merges the candidates in order, keeping each one that merges cleanly and leaves the checks passing. */
export async function tryInOrder(
  target: Checkout,
  start: string,
  candidates: Candidate[],
  judge?: Judge,
): Promise<Trial> {
  const trial: Trial = { tree: start, verdicts: new Map() };
  const landed: { title: string; files: string[] }[] = [];
  let failedBefore: boolean | undefined;

  async function tryNext({ session, base, tree, ignored }: Candidate): Promise<LandingResult> {
    const merged = await mergeTrees(target, base, trial.tree, tree);
    if (merged.conflicts.length > 0) {
      const rivals = landed.filter(({ files }) => files.some((path) => merged.conflicts.includes(path)));
      return { kind: 'conflict', files: merged.conflicts, rivals: rivals.map(({ title }) => title) };
    }
    if (merged.tree === trial.tree) return { kind: 'empty', ignored };
    const failure = await judge?.(merged.tree, session.title);
    if (failure) {
      if (landed.length === 0) failedBefore ??= Boolean(await judge?.(start, 'the files as they are'));
      const after = landed.map(({ title }) => title);
      return { kind: 'broke', failure, after, failedBefore: landed.length === 0 && failedBefore === true };
    }
    const files = (await changesBetween(target, trial.tree, merged.tree)).map(({ path }) => path);
    landed.push({ title: session.title, files });
    trial.tree = merged.tree;
    return { kind: 'landed', files, checked: judge !== undefined, ignored };
  }

  const skip = (error: unknown): LandingResult => ({ kind: 'skipped', why: reasonOf(error) });
  for (const candidate of candidates) trial.verdicts.set(candidate.session.id, await tryNext(candidate).catch(skip));
  return trial;
}

/** Parts of one job can each fail alone and pass as a whole, so those that failed get one more try, all at once. */
export async function retryTogether(
  target: Checkout,
  trial: Trial,
  candidates: Candidate[],
  judge: Judge,
): Promise<Trial> {
  const failed = candidates.filter(({ session }) => trial.verdicts.get(session.id)?.kind === 'broke');
  // A lone one deserves it only if others have landed since it was tried.
  const later = candidates.slice(candidates.findIndex((candidate) => failed.includes(candidate)) + 1);
  const overtaken = later.some(({ session }) => trial.verdicts.get(session.id)?.kind === 'landed');
  if (failed.length === 0 || (failed.length === 1 && !overtaken)) return trial;
  const together = await tryInOrder(target, trial.tree, failed);
  if (together.tree === trial.tree || (await judge(together.tree, 'the rest together'))) return trial;
  const verdicts = new Map(trial.verdicts);
  for (const [id, verdict] of together.verdicts) {
    verdicts.set(id, verdict.kind === 'landed' ? { ...verdict, checked: true } : verdict);
  }
  return { tree: together.tree, verdicts };
}
