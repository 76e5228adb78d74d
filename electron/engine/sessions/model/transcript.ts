import { truncate } from '../../base/truncate.ts';
import type { Turn } from '../../providers/input.ts';
import { tokenUpperBound } from '../../providers/tokens.ts';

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
