// The two texts of a compaction: the turns that a model is asked to summarise, and what then takes their place.

import type { Plan } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import { truncate } from '../../base/truncate.ts';
import type { Turn } from '../../providers/input.ts';
import { tokenUpperBound } from '../../providers/limits.ts';
import { SUMMARY_PARTS } from '../../providers/prompts.ts';
import { messageText } from '../message-text.ts';

interface Passage {
  text: string;
  /** How much more of it is kept than of a tool's output, which can be had again. */
  share: number;
}

const SHORTEST_CHARS = 120;

/** Shortens the longest passages until all fit in `tokenBound`, or none can get shorter. */
export function fit(passages: readonly Passage[], tokenBound: number): string[] {
  let chars = passages.reduce((longest, { text }) => Math.max(longest, text.length), 0);
  for (;;) {
    const texts = passages.map(({ text, share }) => truncate(text, chars * share, { headShare: 0.7 }));
    if (chars <= SHORTEST_CHARS || texts.reduce((sum, text) => sum + tokenUpperBound(text), 0) <= tokenBound)
      return texts;
    chars = Math.floor(chars * 0.7);
  }
}

export function clipToTokens(text: string, tokenBound: number): string {
  return fit([{ text, share: 1 }], tokenBound).join('');
}

function passagesOf(turn: Turn): Passage[] {
  if (turn.role === 'user') return [{ text: `[user]\n${turn.text}`, share: 30 }];
  const { reply, results } = turn;
  return [
    ...(reply.text ? [{ text: `[agent]\n${reply.text}`, share: 8 }] : []),
    ...reply.calls.flatMap(({ name, args }, at) => [
      { text: `[call ${name}]\n${args}`, share: 1 },
      { text: `[result: ${results[at]?.outcome}]\n${results[at]?.output}`, share: 1 },
    ]),
  ];
}

/** The turns as plain text of at most `tokenBound` tokens. */
export function transcriptOf(turns: readonly Turn[], tokenBound: number): string {
  return clipToTokens(fit(turns.flatMap(passagesOf), tokenBound).join('\n\n'), tokenBound);
}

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
