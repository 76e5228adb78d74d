import type { Plan } from './requests.ts';

/** A plan as Markdown. */
export function planText({ summary, steps, risks }: Plan): string {
  const numbered = steps.map((step, at) => `${at + 1}. ${step}`).join('\n');
  const warnings = risks.length > 0 ? `\n\nRisks:\n${risks.map((risk) => `- ${risk}`).join('\n')}` : '';
  return `${summary}\n\n${numbered}${warnings}`;
}
