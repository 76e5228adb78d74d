import { memo, type ReactNode } from 'react';
import styles from './code.module.css';
import { CodeLine } from './code-line.tsx';
import { CopyButton } from './copy-button.tsx';
import { useHighlight } from './highlight.ts';
import type { Token } from './tokenize.ts';

const STRETCH_LINES = 50;

interface CodeProps {
  text: string;
  /** A code fence's tag or a file's path. */
  language?: string;
}

export function Code({ text, language }: CodeProps): ReactNode {
  const tokens = useHighlight(text, language);
  const lines = text.split(/\r?\n/);
  const stretches: ReactNode[] = [];
  for (let from = 0; from < lines.length; from += STRETCH_LINES) {
    const stretch = lines.slice(from, from + STRETCH_LINES).join('\n');
    stretches.push(<Stretch key={from} text={stretch} from={from} tokens={tokens} />);
  }
  return (
    <div className={styles.code}>
      <pre>
        <code>{stretches}</code>
      </pre>
      <CopyButton text={text} label="Copy code" className={styles.copy} />
    </div>
  );
}

/** A box of its own, so that a streamed token lays out only the last lines again. */
const Stretch = memo(function Stretch(props: { text: string; from: number; tokens?: Token[][] }): ReactNode {
  const { text, from, tokens } = props;
  return (
    <span className={styles.stretch} data-later={from > 0 || undefined}>
      {text.split('\n').map((line, at) => (
        <span key={at}>
          <CodeLine text={line} tokens={tokens?.[from + at]} />
          {'\n'}
        </span>
      ))}
    </span>
  );
});
