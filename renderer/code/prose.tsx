import { Square, SquareCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Code } from './code.tsx';
import { Link } from './link.tsx';
import styles from './markdown.module.css';
import { remarkCitations } from './remark-citations.ts';

function Fence({ node }: ExtraProps): ReactNode {
  const [code] = node?.children ?? [];
  if (code?.type !== 'element') return null;
  const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
  return <Code text={text.replace(/\n$/, '')} language={String(code.properties.className).replace('language-', '')} />;
}

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  // Fetching an image would tell its host whatever the model put in the address.
  img: ({ src, alt }) => <Link href={src}>{alt ? `Image: ${alt}` : 'Image'}</Link>,
  table: ({ children }) => (
    <div className={styles.wide}>
      <table>{children}</table>
    </div>
  ),
  input: ({ checked }) =>
    checked ? (
      <SquareCheck size={14} role="img" aria-label="Done" />
    ) : (
      <Square size={14} role="img" aria-label="To do" />
    ),
  pre: Fence,
};

const PLUGINS: Parameters<typeof ReactMarkdown>[0]['remarkPlugins'] = [
  [remarkGfm, { singleTilde: false }],
  remarkCitations,
];

/** Raw HTML stays text. Addresses reach only `Link`, which decides what they may do. */
export function Prose({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(url) => url}>
      {text}
    </ReactMarkdown>
  );
}

/** The parser's first use compiles it, which the first session to be opened would otherwise wait for. */
export function warmUp(): void {
  const children =
    '# A\n\nSome *words*, **more** and `a.ts:1` [here](https://example.com).\n\n- one\n- two\n\n| a |\n| - |\n| b |';
  ReactMarkdown({ remarkPlugins: PLUGINS, children });
}
