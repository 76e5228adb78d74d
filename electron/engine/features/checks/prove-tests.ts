import { messageOf, rethrowBug } from '#shared/errors.ts';
import type { Proof } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { type Change, sideOf, treeOf } from '../../workspace/git/trees.ts';
import { failsLike } from './failing-lines.ts';
import { type ScratchDeps, scratchChecks } from './scratch-checks.ts';
import { isTest } from './touched-tests.ts';

/** A session's files, and the changes by which it made them. */
interface Work {
  checkout: Checkout;
  tree: string;
  changes: Change[];
}

function newTestsIn(changes: readonly Change[]): string[] {
  return changes.filter(({ path, after }) => after && isTest(path)).map(({ path }) => path);
}

export function isProvable(changes: readonly Change[]): boolean {
  return newTestsIn(changes).length > 0 && changes.some(({ path }) => !isTest(path));
}

/** A linter or type checker that rejects a new test says nothing of what it tests. */
function testCommands(checks: readonly string[]): readonly string[] {
  const tests = checks.filter((command) => /test|spec|jest|mocha|\btox\b/i.test(command));
  return tests.length > 0 ? tests : checks;
}

/** Runs the tests as the session left them on the rest of the files as it found them. */
export async function proveTests(deps: ScratchDeps, session: Session, work: Work, signal: AbortSignal): Promise<Proof> {
  const { config, worktrees } = deps;
  const { checkout, changes } = work;
  const without = (undone: Change[]): Promise<string> => treeOf(checkout, sideOf(undone, 'before'), work.tree);
  const [old, mixed] = await Promise.all([without(changes), without(changes.filter(({ path }) => !isTest(path)))]);
  const [id, tests] = [newId('proof'), newTestsIn(changes)];
  const commands = testCommands(config.settings(session.project).checks);
  const checks = scratchChecks(deps, { id, session, folder: session.cwd, commands, signal });
  try {
    const failure = checks.hasPassed(mixed) ? undefined : await checks.run(mixed);
    if (!failure) return { kind: 'pass', tests };
    // Only a failure that the new tests bring about counts.
    const control = await checks.run(old);
    if (!control || !failsLike(failure, control))
      return { kind: 'fail', tests, failure: { ...failure, environment: undefined } };
    const why = `\`${failure.command}\` fails in the same way without the new tests, in a fresh copy of the old files.`;
    return {
      kind: 'unknown',
      tests,
      failure,
      why: [why, failure.environment, ...checks.missing].filter(Boolean).join(' '),
    };
  } catch (error) {
    rethrowBug(error);
    signal.throwIfAborted();
    return { kind: 'unknown', tests, why: messageOf(error) };
  } finally {
    await worktrees.locks.hold(id, () => worktrees.remove(id));
  }
}
