import { type ReactNode, useEffect, useImperativeHandle, useMemo, useRef, useState } from 'react';
import { VList, type VListHandle } from 'virtua';
import type { ReviewGroup } from '#shared/review.ts';
import styles from './diff.module.css';
import { type DiffItem, diffItems, keyOf } from './diff-items.ts';
import { FileHead, FileItemView } from './file-item.tsx';
import { GroupHead } from './group-head.tsx';
import { fold, shownList, topItems, usePlace } from './place.ts';
import { useReview } from './review-state.ts';

/** As in the style sheet. A file is scrolled to just below its group's pinned head. */
const GROUP_HEAD_PX = 48;

function Item({ reviewId, item }: { reviewId: string; item: DiffItem }): ReactNode {
  if (item.kind === 'end') return <div className={styles.end} />;
  if (item.kind !== 'group') return <FileItemView reviewId={reviewId} item={item} />;
  return <GroupHead reviewId={reviewId} group={item.group} open={item.open} onFold={(open) => fold(item.key, open)} />;
}

export function DiffList({ reviewId, groups }: { reviewId: string; groups: ReviewGroup[] }): ReactNode {
  const layout = useReview((state) => state.layout);
  const folds = usePlace((place) => place.folds);
  const headed = groups.length > 1 || groups.some(({ sessionId }) => sessionId !== reviewId);
  const items = useMemo(() => diffItems(groups, { layout, headed }, folds), [groups, layout, headed, folds]);
  const list = useRef<VListHandle>(null);
  const inset = headed ? GROUP_HEAD_PX : 0;
  /** The items at the top edge and just below the pinned group head, and whether each has been scrolled past. */
  const [top, setTop] = useState({ edge: 0, below: 0, groupGone: false });
  // A target may be in a group that has yet to be unfolded, so it is scrolled to once it has been drawn.
  const [target, setTarget] = useState(topItems.get(reviewId));

  useEffect(() => {
    if (target === undefined) return;
    const index = items.findIndex(({ key }) => key === target);
    if (index >= 0) list.current?.scrollToIndex(index, { offset: items[index]?.kind === 'group' ? 0 : -inset });
    setTarget(undefined);
  }, [target, items, inset]);

  function onScroll(offset: number): void {
    const [edge = 0, below = 0] = [0, inset].map((more) => list.current?.findItemIndex(offset + more + 1));
    const groupGone = items[edge]?.kind !== 'group' || offset > (list.current?.getItemOffset(edge) ?? 0) + 1;
    topItems.set(reviewId, items[groupGone ? below : edge]?.key ?? '');
    if (edge !== top.edge || below !== top.below || groupGone !== top.groupGone) setTop({ edge, below, groupGone });
  }

  const [first, under] = [items[top.edge], items[top.below]];
  function show(group: ReviewGroup, path?: string): void {
    fold(keyOf(group), true);
    if (path !== undefined) fold(keyOf(group, path), true);
    setTarget(keyOf(group, path));
  }
  useImperativeHandle(shownList, () => ({
    show,
    step: (by) => {
      const stop = groups.length > 1 ? 'group' : 'file';
      const from = stop === 'group' ? top.edge : top.below;
      const stops = items.filter(({ kind }, at) => kind === stop && (by > 0 ? at > from : at < from));
      setTarget(stops.at(by > 0 ? 0 : -1)?.key);
    },
  }));
  const foldPinned = (key: string, open: boolean): void => {
    fold(key, open);
    setTarget(key);
  };

  // The next group's own head takes over as soon as it reaches the pinned one.
  const pinsGroup = headed && top.groupGone && under?.group === first?.group;
  return (
    <div className={styles.frame}>
      <div className={styles.pinned}>
        {pinsGroup && first && (
          <GroupHead
            reviewId={reviewId}
            group={first.group}
            open={folds.get(keyOf(first.group)) ?? true}
            onFold={(open) => foldPinned(keyOf(first.group), open)}
          />
        )}
        {under && 'file' in under && under.kind !== 'file' && (pinsGroup || !headed) && (
          <FileHead
            group={under.group}
            file={under.file}
            open
            onFold={(open) => foldPinned(keyOf(under.group, under.file.path), open)}
          />
        )}
      </div>
      <VList ref={list} data={items} className={styles.list} role="region" aria-label="Diff" onScroll={onScroll}>
        {(item) => <Item key={item.key} reviewId={reviewId} item={item} />}
      </VList>
    </div>
  );
}
