import { memo, type ReactNode, useDeferredValue, useRef } from 'react';
import { Boundary } from '../ui/boundary.tsx';
import { classes } from '../ui/classes.ts';
import { type Block, type Split, splitBlocks } from './blocks.ts';
import { Code } from './code.tsx';
import { CitingSession } from './link.tsx';
import styles from './markdown.module.css';
import { Prose } from './prose.tsx';

const SHEAF_BLOCKS = 16;
/** A longer text is first drawn plain and parsed between frames, so that opening it blocks nothing. */
const PARSED_AT_ONCE_CHARS = 12_000;

interface MarkdownProps {
  text: string;
  /** With it, `path:line` opens that line of a file in the session's folder. */
  sessionId?: string;
  className?: string;
}

/** Draws untrusted Markdown. When `text` grows, only its last block is parsed and drawn again. */
export const Markdown = memo(function Markdown({ text, sessionId, className }: MarkdownProps): ReactNode {
  const split = useRef<Split>(undefined);
  split.current = splitBlocks(text, split.current);
  const { settled, open } = split.current;
  const blocks = open ? [...settled, open] : settled;
  const parsed = useDeferredValue(true, text.length <= PARSED_AT_ONCE_CHARS);
  const sheaves: ReactNode[] = [];
  for (let from = 0; from < blocks.length; from += SHEAF_BLOCKS)
    sheaves.push(<Sheaf key={from} blocks={blocks.slice(from, from + SHEAF_BLOCKS)} parsed={parsed} />);
  return (
    <div className={classes(styles.markdown, className)}>
      <CitingSession value={sessionId}>{sheaves}</CitingSession>
    </div>
  );
});

/** Spares React and the layout a walk over every block for each token. */
const Sheaf = memo(
  function Sheaf({ blocks, parsed }: { blocks: Block[]; parsed: boolean }): ReactNode {
    return (
      <div className={styles.sheaf}>
        {blocks.map((block, at) => (parsed ? <BlockView key={at} {...block} /> : <p key={at}>{block.text.trim()}</p>))}
      </div>
    );
  },
  (a, b) =>
    a.parsed === b.parsed &&
    a.blocks.length === b.blocks.length &&
    a.blocks.every((block, at) => block === b.blocks[at]),
);

const BlockView = memo(function BlockView(block: Block): ReactNode {
  if (block.kind === 'code') return <Code text={block.text} language={block.closed ? block.language : undefined} />;
  // Thousands of levels of quotes or emphasis overflow the parser's stack.
  return (
    <Boundary fallback={<p>{block.text}</p>}>
      <Prose text={block.text} />
    </Boundary>
  );
});
