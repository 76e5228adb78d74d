import type { FileDiff } from './calls.ts';
import { plural } from './plural.ts';

export interface WorktreeFact {
  branch: string;
  /** Once `landed` or `discarded` the folder is gone, and the session's next run makes a new one. */
  state: 'open' | 'landing' | 'landed' | 'discarded';
  /** What a landing that the person started is doing. */
  progress?: string;
  /** The work has landed, but the folder stays for files that cannot land or for a command that runs in it. */
  kept?: boolean;
  /** Its subagent has answered without changing a file. */
  unchanged?: boolean;
}

export function hasLanded({ worktree }: LandingFacts): boolean {
  return worktree?.state === 'landed' || worktree?.kept === true;
}

export function hasWorktree({ worktree }: LandingFacts): boolean {
  return worktree?.state === 'open' || worktree?.state === 'landing';
}

export function hasUnlandedWork(session: LandingFacts): boolean {
  return hasWorktree(session) && !hasLanded(session);
}

export interface CheckRun {
  command: string;
  passed: boolean;
  /** What matters of a failed command's output, the failing lines first, with how it ended. */
  output: string;
  /** The file that holds all of that output. */
  log?: string;
  /** A sentence on why the failure is the environment's, and not the work's. */
  environment?: string;
  /** The program or package that it did not find. */
  lacks?: string;
}

/** A file in which the session changed what existing tests assert, or what a check runs. */
export interface TouchedTest {
  path: string;
  change: 'modified' | 'deleted' | 'redefined';
}

/** How the session's new tests did on the code as it was before. */
export type Proof = { tests: string[] } & (
  | { kind: 'fail'; failure: CheckRun }
  | { kind: 'pass' }
  | { kind: 'unknown'; why: string; failure?: CheckRun }
);

export interface ChecksFact {
  state: 'running' | 'passed' | 'failed';
  /** The hash of the files that were checked. */
  tree: string;
  at: number;
  /** The files are no longer those that were checked. */
  stale: boolean;
  failure?: CheckRun;
  tests: TouchedTest[];
  proof?: Proof;
}

/** Another session whose work does not merge with this one's. */
export interface Collision {
  sessionId: string;
  files: string[];
}

export interface Goal {
  text: string;
  /** Without a command a model judges, and the result is labelled unchecked. */
  check?: string;
  state: 'open' | 'paused' | 'met' | 'unmet';
  /** How many times the work has been judged. */
  round: number;
  /** The last failure, the files that it left, and how many rounds in a row have had both. */
  streak?: { failure: string; tree: string; rounds: number };
  /** How the goal ended. */
  account?: string;
}

/** What a session's summary says of its worktree, checks and goal. */
export interface LandingFacts {
  worktree?: WorktreeFact;
  checks?: ChecksFact;
  collisions?: Collision[];
  goal?: Goal;
  /** Names the latest rewind or revert, which can be taken back. */
  redo?: string;
}

export type LandingResult =
  /** `editedSince` are files of the parent's that changed while the checks ran, which did not see that. */
  | { kind: 'landed'; files: string[]; checked: boolean; ignored?: string[]; editedSince?: string[] }
  /** `ignored` are files that it wrote and that git ignores, or that are in a submodule. They stay in the worktree, which is kept for them. */
  | { kind: 'empty'; ignored?: string[] }
  /** `rivals` are the titles of the sessions that landed just before it and changed those files. */
  | { kind: 'conflict'; files: string[]; rivals: string[] }
  /** `after` are the titles of the sessions that it was combined with. `failedBefore` is known only of a fresh copy. */
  | { kind: 'broke'; failure: CheckRun; after: string[]; failedBefore: boolean }
  | { kind: 'skipped'; why: string };

export interface LandingEntry {
  sessionId: string;
  title: string;
  verdict: LandingResult;
}

export function isLanded({ verdict }: LandingEntry): boolean {
  return verdict.kind === 'landed';
}

/** What a landing or a run of checks fails with when the person stops it. */
export const STOPPED = 'Stopped. No file was changed.';

export type LandingCard =
  /** A `reused` pass is that of an earlier run on the same files. `provable` work has both new tests and other changes. */
  | { kind: 'checks'; tree: string; runs: CheckRun[]; tests: TouchedTest[]; reused?: boolean; provable?: boolean }
  | { kind: 'proof'; proof: Proof }
  | { kind: 'landing'; entries: LandingEntry[] }
  | { kind: 'goal'; text: string; met: boolean; checked: boolean; account: string };

export interface ChangedFile extends FileDiff {
  /** Differs whenever the diff does. */
  version: string;
  /** Why there is no patch to show. */
  opaque?: 'binary' | 'large' | 'repository' | 'mode';
}

/** Why a change may not be the session's alone. */
export type Doubt = 'overlap' | 'command' | 'unattributed';

export interface ReviewFile extends ChangedFile {
  viewed: boolean;
  doubt?: Doubt;
}

export interface Changes {
  /** The session's own worktree, a checkout that it shares, or a folder outside any repository. */
  place: 'worktree' | 'checkout' | 'folder';
  /** The branch that a commit would go to. */
  branch?: string;
  files: ReviewFile[];
}

/** What a rewind would do to one file. One with a doubt is left alone unless the person chooses it. */
export interface RewindFile extends ChangedFile {
  doubt?: Doubt;
}

export interface WorktreeUse {
  sessionId: string;
  branch: string;
  path: string;
  bytes: number;
}

/** The first few names, and how many more there are. */
export function listOf(names: readonly string[], most = 8): string {
  // The bytes of a name that is not UTF-8 are lone surrogates, which some providers refuse.
  const shown = names
    .slice(0, most)
    .join(', ')
    .replace(/\p{Surrogate}/gu, '\ufffd');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

function leftBehind(ignored: string[] = []): string {
  return ignored.length > 0
    ? ` Its worktree is kept for ${listOf(ignored)}, which cannot land (ignored by git, or in a submodule).`
    : '';
}

export function describeLanding(verdict: LandingResult): string {
  switch (verdict.kind) {
    case 'landed': {
      const without = verdict.editedSince ? ` without the latest changes to ${listOf(verdict.editedSince)}` : '';
      const checks = verdict.checked ? `checks passed${without}` : 'unchecked';
      return `Landed ${plural(verdict.files.length, 'file')}, ${checks}.${leftBehind(verdict.ignored)}`;
    }
    case 'empty':
      return `Had nothing new to land.${leftBehind(verdict.ignored)}`;
    case 'conflict': {
      const rivals = verdict.rivals.length > 0 ? listOf(verdict.rivals) : 'changes made since it started';
      return `Not landed: conflicts with ${rivals} in ${listOf(verdict.files)}.`;
    }
    case 'broke': {
      const company = verdict.after.length > 0 ? `together with ${listOf(verdict.after)}` : 'on the merged files';
      const { command, environment } = verdict.failure;
      const before = verdict.failedBefore && 'It also fails in a fresh copy of the files without this work.';
      return [`Not landed: \`${command}\` fails ${company}.`, before, environment].filter(Boolean).join(' ');
    }
    case 'skipped':
      return `Not landed: ${verdict.why}`;
  }
}

const TOUCHES = { modified: 'changed', deleted: 'deleted', redefined: 'defines a check' };

export function describeTests(tests: readonly TouchedTest[]): string {
  return listOf(tests.map(({ path, change }) => `${path} (${TOUCHES[change]})`));
}

export const PROOF_WORDS: Record<Proof['kind'], string> = {
  fail: 'Tests fail without the change',
  pass: 'Tests pass without the change too',
  unknown: 'Could not tell whether the tests need the change',
};

export function describeProof(proof: Proof): string {
  const tests = listOf(proof.tests);
  if (proof.kind === 'unknown') return proof.why;
  return proof.kind === 'fail'
    ? `\`${proof.failure.command}\` fails on the old code with the new ${tests}.`
    : `The old code passes with the new ${tests}, so nothing there tests the change.`;
}

/** A report's note as a person reads it: models and scripts are given the hash, which people have no use for. */
export function noteForPeople(note: string): string {
  return note.replace(/^(Checks \w+) on tree \w+/, '$1');
}
