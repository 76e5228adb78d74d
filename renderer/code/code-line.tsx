import type { ReactNode } from 'react';
import './syntax.css';
import type { Token } from './tokenize.ts';

/** One line of code: plain until its tokens have come. */
export function CodeLine({ text, tokens }: { text: string; tokens: Token[] | undefined }): ReactNode {
  if (!tokens) return text;
  return tokens.map((token, at) => (
    <span key={at} style={{ color: token.color }}>
      {token.text}
    </span>
  ));
}
