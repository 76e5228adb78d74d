import { type Goal, listOf } from '#shared/landing.ts';
import { truncate } from '../../base/truncate.ts';

const MAX_EVIDENCE_CHARS = 12_000;

function howJudged({ check }: Goal): string {
  return check
    ? `Coppice runs \`${check}\` in your folder, and the goal is met when that exits 0`
    : 'another model judges from your answer and your changes whether it is met';
}

export function goalPrompt(goal: Goal): string {
  return `# Goal
The user has set this goal: ${goal.text}
Whenever you answer and no subagent still works, ${howJudged(goal)}. Saying so does not meet it. Meet it honestly: \
never weaken or bypass a test or the check.`;
}

export function notMetText(goal: Goal, evidence: string, unlanded: string[]): string {
  return [
    `The goal is not met yet: ${goal.text}`,
    goal.check ? `$ ${goal.check}\n${evidence}` : `The judge said: ${evidence}`,
    ...(unlanded.length > 0
      ? [`The work of these subagents is not in your files until you call land_changes: ${listOf(unlanded)}.`]
      : []),
    'Find the cause and carry on. If you are repeating yourself, try another way.',
  ].join('\n\n');
}

export function resumeText({ text }: Goal): string {
  return `The user has resumed the goal: ${text}\nCarry on with it.`;
}

export function judgeQuestion({ text }: Goal): string {
  return `Does the evidence show that this goal has been met in full? A claim with nothing to back it is not enough.\nGoal: ${text}`;
}

export function judgeEvidence(facts: { answer: string; checks: string[]; diff: string }): string {
  const cut = (text: string): string => truncate(text, MAX_EVIDENCE_CHARS, { headShare: 1 });
  return [
    `The agent's last answer:\n${cut(facts.answer)}`,
    ...facts.checks,
    facts.diff ? `Its changes:\n${cut(facts.diff)}` : 'It is not known to have changed any file.',
  ].join('\n\n');
}
