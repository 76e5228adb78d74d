import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { VList, type VListHandle } from 'virtua';
import { create } from 'zustand';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { plural } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import type { Citation } from './citations.ts';
import { CodeLine } from './code-line.tsx';
import styles from './file-viewer.module.css';
import { useHighlight } from './highlight.ts';

type Viewed = Citation & { sessionId: string };

const useViewed = create<{ viewed?: Viewed }>(() => ({}));

export function viewFile(viewed: Viewed | undefined): void {
  useViewed.setState({ viewed });
}

export function FileViewer(): ReactNode {
  const { viewed } = useViewed();
  return viewed && <FileDialog {...viewed} />;
}

function FileDialog({ sessionId, path, line }: Viewed): ReactNode {
  const file = useCall('files.read', { sessionId, path }, { staleTime: 0 });
  return (
    <Dialog title={`${path}:${line}`} size="full" onClose={() => viewFile(undefined)}>
      <Loaded query={file}>{({ text }) => <Lines text={text} path={path} line={line} />}</Loaded>
    </Dialog>
  );
}

function Lines({ text, path, line }: Citation & { text: string }): ReactNode {
  const list = useRef<VListHandle>(null);
  const lines = useMemo(() => text.replace(/\r?\n$/, '').split(/\r?\n/), [text]);
  const tokens = useHighlight(text, path);
  useEffect(() => {
    list.current?.scrollToIndex(line - 1, { align: 'center' });
  }, [line]);
  return (
    <>
      {(line < 1 || line > lines.length) && (
        <div className={styles.note}>
          <Banner>
            There is no line {line}: the file has {plural(lines.length, 'line')}.
          </Banner>
        </div>
      )}
      <VList ref={list} data={lines} className={styles.lines} tabIndex={0} role="region" aria-label={path}>
        {(content, at) => (
          <div key={at} className={styles.line} aria-current={at + 1 === line || undefined}>
            <span className={styles.number}>{at + 1}</span>
            <code>
              <CodeLine text={content} tokens={tokens?.[at]} />
            </code>
          </div>
        )}
      </VList>
    </>
  );
}
