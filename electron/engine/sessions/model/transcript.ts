import { weigh } from '../../providers/weight.ts';
import type { Turn } from './turns.ts';

interface Passage {
  text: string;
  /** How much more of it is kept than of a tool's output, which can be had again. */
  share: number;
}

const SHORTEST_CHARS = 120;

/** Keeps the start and the end. */
function clip(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const [head, tail] = [Math.ceil(chars * 0.7), Math.floor(chars * 0.3)];
  return `${text.slice(0, head)}\n[… ${text.length - chars} characters left out …]\n${text.slice(text.length - tail)}`;
}

/** Shortens the longest passages until all fit in `weight`, or none can get shorter. */
export function fit(passages: readonly Passage[], weight: number): string[] {
  let chars = passages.reduce((longest, { text }) => Math.max(longest, text.length), 0);
  for (;;) {
    const texts = passages.map(({ text, share }) => clip(text, chars * share));
    if (chars <= SHORTEST_CHARS || texts.reduce((sum, text) => sum + weigh(text), 0) <= weight) return texts;
    chars = Math.floor(chars * 0.7);
  }
}

export function clipToWeight(text: string, weight: number): string {
  return fit([{ text, share: 1 }], weight).join('');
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

/** The turns as plain text that weighs no more than `weight`. */
export function transcriptOf(turns: readonly Turn[], weight: number): string {
  return clipToWeight(fit(turns.flatMap(passagesOf), weight).join('\n\n'), weight);
}
