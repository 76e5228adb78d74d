import { createHash } from 'node:crypto';
import type { Goal } from '#shared/landing.ts';
import { plural } from '#shared/plural.ts';

const STALLED_ROUNDS = 3;

/** What one round found. `treeBefore` and `treeAfter` differ when the check itself writes files. */
export interface Finding {
  met: boolean;
  /** The check's output, or the judge's reason. */
  evidence: string;
  treeBefore: string;
  treeAfter: string;
}

/** Durations, times, addresses and process ids differ between two runs of the same failure. */
const INCIDENTAL =
  /\d+(\.\d+)? ?(ms|µs|ns|s|m|sec|seconds?)\b|\d+[.:]\d[\d.:]*|0x[\da-f]+|\d{5,}|(?<=pid\W{1,3}|node:)\d+/gi;

function signatureOf({ check }: Goal, { evidence }: Finding): string {
  // A judge never words the same objection the same way twice.
  return check ? createHash('sha1').update(evidence.replace(INCIDENTAL, '')).digest('hex') : 'judge';
}

function lastWords({ check }: Goal, { evidence }: Finding): string {
  if (!check) return `The judge said: ${evidence}`;
  return `\`${check}\` ended with: ${evidence.split('\n').filter(Boolean).slice(-3).join(' · ').slice(-300)}`;
}

/** The goal after one more round. */
export function afterRound(goal: Goal, finding: Finding, maxRounds: number): Goal {
  const round = goal.round + 1;
  const rounds = plural(round, 'round');
  if (finding.met) {
    const how = goal.check ? `: \`${goal.check}\` exits 0.` : `, unchecked: a model judged it. ${finding.evidence}`;
    return { ...goal, round, state: 'met', streak: undefined, account: `Goal met after ${rounds}${how}` };
  }
  if (goal.state === 'unmet')
    return { ...goal, round, account: `Goal still not met after ${rounds}. ${lastWords(goal, finding)}` };
  const failure = signatureOf(goal, finding);
  const same = goal.streak?.failure === failure && goal.streak.tree === finding.treeBefore;
  const streak = { failure, tree: finding.treeAfter, rounds: same ? (goal.streak?.rounds ?? 0) + 1 : 1 };
  const stalled = streak.rounds >= STALLED_ROUNDS;
  if (!stalled && round < maxRounds) return { ...goal, round, streak };
  const why = stalled
    ? `the same failure came ${STALLED_ROUNDS} times with no change to the files`
    : 'that is the limit (goal.rounds)';
  const account = `Goal not met after ${rounds}: ${why}. ${lastWords(goal, finding)}`;
  return { ...goal, round, streak, state: 'unmet', account };
}
