import type { Plan } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import { SUMMARY_PARTS } from '../../providers/prompts.ts';
import { messageText } from '../message-text.ts';
import { fit } from './transcript.ts';

export interface SummaryFacts {
  /** The model's own summary. The rest comes from the engine's records, so no summary can lose or bend it. */
  notes: string;
  requests: string[];
  children: Session[];
  running: string[];
  /** What features want kept. */
  kept: string[];
  plan: Plan | undefined;
}

function planLines({ summary, steps, risks }: Plan): string[] {
  return [summary, ...steps.map((step, at) => `${at + 1}. ${step}`), ...risks.map((risk) => `Risk: ${risk}`)];
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines].join('\n')] : [];
}

/** What a model reads in place of the turns that were folded. Requests are cut only if they exceed `requestTokens`. */
export function summaryText(
  { notes, requests, children, running, kept, plan }: SummaryFacts,
  requestTokens: number,
): string {
  const passages = requests.map((text) => ({ text, share: 1 }));
  const quoted = fit(passages, requestTokens).map((text) => `<request>\n${text}\n</request>`);
  const roster = children.map(({ id, agent, title, status }) => `- ${id} (${agent}) "${title}": ${status.kind}`);
  const text = [
    ...section(SUMMARY_PARTS.notes, [notes]),
    ...section(SUMMARY_PARTS.plan, plan ? planLines(plan) : []),
    ...section(SUMMARY_PARTS.children, roster),
    ...section(SUMMARY_PARTS.running, running),
    ...kept,
  ].join('\n\n');
  const automatic = messageText({ from: 'engine', topic: 'summary', title: 'Summary', text });
  return [...section(SUMMARY_PARTS.requests, quoted), automatic].join('\n\n');
}
