import { type CheckRun, type LandingResult, listOf } from '#shared/landing.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { type Change, changesBetween } from '../../workspace/git/trees.ts';
import { withBlame } from '../checks/environment.ts';
import { failsLike } from '../checks/failing-lines.ts';
import type { ScratchChecks } from '../checks/scratch-checks.ts';
import { type Candidate, reasonOf } from './candidates.ts';
import { COPY_FAILS, RED_OR_COPY_FAILS } from './prompts.ts';

/** One candidate merged onto those before it. */
export interface Step {
  candidate: Candidate;
  from: string;
  tree: string;
  changes: Change[];
}

export interface Trial {
  /** The starting files, with all that passed. */
  tree: string;
  /** The work that passed, in order. */
  steps: Step[];
  verdicts: Map<string, LandingResult>;
}

export interface Judge {
  checks: ScratchChecks;
  /** Is told what is about to be checked. */
  announce(what: string): void;
}

interface Bench extends Trial {
  target: Checkout;
  /** The failure of the starting files in the scratch worktree, once they have been tried. */
  control?: CheckRun;
}

function titlesOf(steps: readonly Step[]): string[] {
  return steps.map(({ candidate }) => candidate.session.title);
}

/** Merges the candidates in order onto what has passed. One that does not merge, or adds nothing, gets its verdict. */
async function merge(bench: Bench, candidates: readonly Candidate[]): Promise<Step[]> {
  const steps: Step[] = [];

  async function mergeNext(candidate: Candidate): Promise<LandingResult | undefined> {
    const from = steps.at(-1)?.tree ?? bench.tree;
    const merged = await mergeTrees(bench.target, candidate.base, from, candidate.tree);
    const files = [...new Set([...merged.conflicts, ...candidate.undecided])];
    if (files.length > 0) {
      const rivals = [...bench.steps, ...steps].filter(({ changes }) =>
        changes.some(({ path }) => files.includes(path)),
      );
      return { kind: 'conflict', files, rivals: titlesOf(rivals) };
    }
    if (merged.tree === from) return { kind: 'empty', ignored: candidate.ignored };
    steps.push({ candidate, from, tree: merged.tree, changes: await changesBetween(bench.target, from, merged.tree) });
    return undefined;
  }

  const skip = (error: unknown): LandingResult => ({ kind: 'skipped', why: reasonOf(error) });
  for (const candidate of candidates) {
    const verdict = await mergeNext(candidate).catch(skip);
    if (verdict) bench.verdicts.set(candidate.session.id, verdict);
  }
  return steps;
}

function accept(bench: Bench, steps: readonly Step[], checked: boolean): void {
  for (const step of steps) {
    const { session, ignored } = step.candidate;
    bench.verdicts.set(session.id, { kind: 'landed', files: step.changes.map(({ path }) => path), checked, ignored });
    bench.steps.push(step);
    bench.tree = step.tree;
  }
}

async function failureOfAll(judge: Judge, steps: readonly Step[]): Promise<CheckRun | undefined> {
  const last = steps.at(-1);
  if (!last) return undefined;
  // A pass in a worktree may rest on an ignored file, which does not land.
  if (judge.checks.hasPassed(last.tree) && !steps.some(({ candidate }) => candidate.ignored)) return undefined;
  judge.announce(listOf(titlesOf(steps), 3));
  return judge.checks.run(last.tree);
}

/** Halves the steps, whose last fails, down to one that fails on top of files that do not. */
async function findCulprit(judge: Judge, steps: readonly Step[], failure: CheckRun): Promise<[number, CheckRun]> {
  let [low, high, evidence] = [0, steps.length - 1, failure];
  while (low < high) {
    const middle = (low + high) >> 1;
    judge.announce(`${listOf(titlesOf(steps.slice(0, middle + 1)), 3)}, to find what fails`);
    const found = await judge.checks.run(steps[middle]?.tree ?? '');
    if (found) [high, evidence] = [middle, found];
    else low = middle + 1;
  }
  return [high, evidence];
}

/** A failure that the starting files share is nobody's, and says as little of the person's own files as is known. */
async function sharedFailure(bench: Bench, judge: Judge, failure: CheckRun): Promise<LandingResult | undefined> {
  if (bench.steps.length > 0) return undefined;
  judge.announce('the files without this work');
  bench.control = await judge.checks.run(bench.tree);
  if (!bench.control || !failsLike(failure, bench.control)) return undefined;
  const cause = failure.environment ?? (judge.checks.hasPassed(bench.tree) ? COPY_FAILS : RED_OR_COPY_FAILS);
  const environment = [cause, ...judge.checks.missing].join(' ');
  return { kind: 'broke', failure: { ...failure, environment }, after: [], failedBefore: true };
}

async function blame(bench: Bench, judge: Judge, step: Step, found: CheckRun): Promise<LandingResult> {
  const { checks } = step.candidate.session;
  // What its own worktree had, and the scratch worktree lacks, is out of its author's reach.
  const hadIt = checks?.state === 'passed' && !checks.stale && bench.steps.length === 0;
  const failure = hadIt ? found : await withBlame(bench.target, found, step.from, step.tree);
  const environment = failure.environment && [failure.environment, ...judge.checks.missing].join(' ');
  return { kind: 'broke', failure: { ...failure, environment }, after: titlesOf(bench.steps), failedBefore: false };
}

/** Checks all together, and only if that fails looks for the first that breaks the checks. Returns those after it. */
async function tryTogether(bench: Bench, judge: Judge, candidates: Candidate[]): Promise<Candidate[]> {
  const steps = await merge(bench, candidates);
  const failure = await failureOfAll(judge, steps);
  if (!failure) {
    accept(bench, steps, true);
    return [];
  }
  // There is no culprit to search for if the starting files fail in the same way, so a sign of that is followed first.
  const suspect = (failure.environment || bench.control) && (await sharedFailure(bench, judge, failure));
  const [at, evidence] = suspect ? [0, failure] : await findCulprit(judge, steps, failure);
  accept(bench, steps.slice(0, at), true);
  const shared = await sharedFailure(bench, judge, failure);
  if (shared) {
    for (const { candidate } of steps) bench.verdicts.set(candidate.session.id, shared);
    return [];
  }
  const culprit = steps[at];
  if (!culprit) throw new Error('A failing merge has no steps.');
  const verdict = (await sharedFailure(bench, judge, evidence)) ?? (await blame(bench, judge, culprit, evidence));
  bench.verdicts.set(culprit.candidate.session.id, verdict);
  return candidates.slice(candidates.indexOf(culprit.candidate) + 1);
}

/** Parts of one job can each fail alone and pass as a whole, so those that failed get one more try, all at once. */
async function retryFailed(bench: Bench, judge: Judge, candidates: readonly Candidate[]): Promise<void> {
  const failed = candidates.filter(({ session }) => bench.verdicts.get(session.id)?.kind === 'broke');
  // Verdicts stand unless the retry passes. A tree that has failed is not run again.
  const steps = await merge({ ...bench, verdicts: new Map() }, failed);
  if (!(await failureOfAll(judge, steps))) accept(bench, steps, true);
}

/** Decides whose work lands on `start`. Without a judge, all that merges does. */
export async function tryOut(target: Checkout, start: string, candidates: Candidate[], judge?: Judge): Promise<Trial> {
  const bench: Bench = { target, tree: start, steps: [], verdicts: new Map() };
  if (!judge) {
    accept(bench, await merge(bench, candidates), false);
    return bench;
  }
  for (let rest = candidates; rest.length > 0; ) rest = await tryTogether(bench, judge, rest);
  await retryFailed(bench, judge, candidates);
  return bench;
}
