import { type CheckRun, type ChecksFact, describeTests } from '#shared/landing.ts';

export function failureText({ command, output }: CheckRun): string {
  return `$ ${command}\n${output}`;
}

/** What the engine established, for the report that a parent reads. */
export function checkNotes({ state, stale, failure, tree, tests }: ChecksFact): string[] {
  if (state === 'running') return [];
  const result = failure
    ? `Checks failed on tree ${tree.slice(0, 8)}:\n${failureText(failure)}`
    : `Checks passed on tree ${tree.slice(0, 8)}.`;
  return [
    stale ? `Checks are stale: they ${state}, but files have changed since.` : result,
    ...(tests.length > 0 ? [`It changed or deleted existing tests: ${describeTests(tests)}.`] : []),
  ];
}

export function failedChecksText(failure: CheckRun): string {
  return `The project's checks failed on the files as you left them.\n${failureText(failure)}`;
}
