import { ChevronDown, ChevronRight, Undo2 } from 'lucide-react';
import { type ReactNode, type Ref, useImperativeHandle, useMemo, useRef, useState } from 'react';
import { VList, type VListHandle } from 'virtua';
import type { ReviewFile } from '#shared/landing.ts';
import { DiffStat } from '../code/diff.tsx';
import { act } from '../state/act.ts';
import { refresh } from '../state/query.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Checkbox } from '../ui/toggle.tsx';
import { revert, seenAs } from './actions.ts';
import styles from './diff.module.css';
import { type DiffItem, diffItems } from './diff-items.ts';
import { DiffRows } from './diff-rows.tsx';
import { FileName } from './file-name.tsx';
import { oncePerClick } from './once.ts';
import { useReview } from './review-state.ts';

const revertOnce = oncePerClick(revert);

import { DOUBTS, OPAQUE } from './words.ts';

export interface DiffListHandle {
  showFile(path: string): void;
}

interface ItemProps {
  sessionId: string;
  item: DiffItem;
  /** Without `open`, the viewed mark decides again. */
  onFold(path: string, open?: boolean): void;
}

function FileHead({
  sessionId,
  file,
  open,
  onFold,
}: Omit<ItemProps, 'item'> & { file: ReviewFile; open: boolean }): ReactNode {
  const Chevron = open ? ChevronDown : ChevronRight;
  const mark = async (viewed: boolean): Promise<void> => {
    onFold(file.path, !viewed);
    await act('changes.view', { sessionId, file: seenAs(file), viewed });
    await refresh('changes');
    onFold(file.path);
  };
  return (
    <div className={styles.file}>
      <button type="button" className={styles.fold} aria-expanded={open} onClick={() => onFold(file.path, !open)}>
        <Chevron size={14} />
        <FileName {...file} />
      </button>
      <DiffStat {...file} />
      <IconButton icon={Undo2} size="small" label={`Revert ${file.path}`} onPress={() => revertOnce(sessionId, file)} />
      <Checkbox aria-label={`Viewed ${file.path}`} isSelected={file.viewed} onChange={mark}>
        Viewed
      </Checkbox>
    </div>
  );
}

function Item({ sessionId, item, onFold }: ItemProps): ReactNode {
  const { file } = item;
  switch (item.kind) {
    case 'file':
      return <FileHead sessionId={sessionId} file={file} open={item.open} onFold={onFold} />;
    case 'note':
      return (
        <p className={styles.note}>
          {!file.patch && (file.opaque ? OPAQUE[file.opaque] : 'An empty file.')} {file.doubt && DOUBTS[file.doubt]}
        </p>
      );
    case 'hunk':
      return (
        <div className={styles.hunk}>
          <code className="truncate">{item.header}</code>
          <Button variant="ghost" size="small" onPress={() => revertOnce(sessionId, file, item.hunk)}>
            Revert hunk
          </Button>
        </div>
      );
    case 'rows':
      return <DiffRows sessionId={sessionId} path={file.path} rows={item.rows} />;
  }
}

interface DiffListProps {
  sessionId: string;
  files: ReviewFile[];
  ref: Ref<DiffListHandle>;
}

export function DiffList({ sessionId, files, ref }: DiffListProps): ReactNode {
  const layout = useReview((state) => state.layout);
  const [folds, setFolds] = useState(new Map<string, boolean | undefined>());
  const items = useMemo(
    () => diffItems(files, layout, ({ path, viewed }) => folds.get(path) ?? !viewed),
    [files, layout, folds],
  );
  const list = useRef<VListHandle>(null);
  const onFold = (path: string, open?: boolean): void => setFolds((known) => new Map(known).set(path, open));
  useImperativeHandle(ref, () => ({
    showFile: (path) => {
      onFold(path, true);
      list.current?.scrollToIndex(items.findIndex(({ key }) => key === path));
    },
  }));
  const [top, setTop] = useState(0);
  const first = items[top];
  const foldPinned = (path: string, open?: boolean): void => {
    list.current?.scrollToIndex(items.findIndex(({ key }) => key === path));
    onFold(path, open);
  };
  return (
    <div className={styles.frame}>
      {first && first.kind !== 'file' && (
        <div className={styles.pinned}>
          <FileHead sessionId={sessionId} file={first.file} open onFold={foldPinned} />
        </div>
      )}
      <VList
        ref={list}
        data={items}
        className={styles.list}
        role="region"
        aria-label="Diff"
        onScroll={(offset) => setTop(list.current?.findItemIndex(offset + 1) ?? 0)}
      >
        {(item) => <Item key={item.key} sessionId={sessionId} item={item} onFold={onFold} />}
      </VList>
    </div>
  );
}
