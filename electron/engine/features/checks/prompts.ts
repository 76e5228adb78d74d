import {
  type ChangedFile,
  type CheckRun,
  type ChecksFact,
  describeProof,
  describeTests,
  listOf,
  PROOF_WORDS,
} from '#shared/landing.ts';
import { plural } from '#shared/plural.ts';

export function checksPrompt(checks: readonly string[]): string {
  const commands = checks.map((command) => `\`${command}\``).join(', ');
  return `# Checks\nWhen you answer after changing files, Coppice runs ${commands}, and sends a failure back to you.`;
}

export function repositoryPrompt(branch: string | undefined, uncommitted: string[]): string {
  const files = uncommitted.length > 0 ? `uncommitted changes in ${listOf(uncommitted, 15)}` : 'nothing uncommitted';
  return `Git, when you began here: ${branch ? `branch ${branch}` : 'no branch'}, ${files}.`;
}

export function failureText({ command, output, log }: CheckRun): string {
  return `$ ${command}\n${output}${log ? `\nWhole log: ${log}` : ''}`;
}

/** What the engine established, for the report that a parent reads. */
export function checkNotes({ state, stale, failure, tree, tests, proof }: ChecksFact): string[] {
  if (state === 'running') return [];
  const result = failure
    ? `Checks failed on tree ${tree.slice(0, 8)}:\n${failureText(failure)}`
    : `Checks passed on tree ${tree.slice(0, 8)}.`;
  return [
    stale ? `Checks are stale: they ${state}, but files have changed since.` : result,
    !stale &&
      failure?.environment &&
      `The environment failed, not the work, and the user has been told. ${failure.environment}`,
    tests.length > 0 && `It changed or deleted existing tests: ${describeTests(tests)}.`,
    !stale && proof && `${PROOF_WORDS[proof.kind]}. ${describeProof(proof)}`,
  ].flatMap((note) => note || []);
}

export function filesNote(files: readonly ChangedFile[]): string {
  const named = files.map(({ path, change, added, removed, opaque }) => {
    const lines = opaque === 'binary' ? opaque : `+${added} -${removed}`;
    return `${path} (${change === 'modified' ? '' : `${change}, `}${lines})`;
  });
  return `It changed ${plural(files.length, 'file')}: ${listOf(named, 20)}.`;
}

export function failedChecksText(failure: CheckRun): string {
  return `The project's checks failed on the files as you left them.\n${failureText(failure)}`;
}

export function fixChecksText(failure: CheckRun): string {
  return `${failedChecksText(failure)}\n\nFix the cause, without weakening tests or checks. If it is not your work that \
fails, change nothing and say so. Then give your whole answer again, since it replaces your last.`;
}
