import type { ReactNode } from 'react';

/** The engine's sentences put commands in backticks. Nothing else in them is markup. */
export function Ticks({ text }: { text: string }): ReactNode {
  const [, before, code, after] = /^([^`]*)`([^`]+)`(.*)$/s.exec(text) ?? [];
  if (!code) return text;
  return (
    <>
      {before}
      <code>{code}</code>
      {after}
    </>
  );
}
