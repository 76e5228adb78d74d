import { ChevronDown, ChevronRight, Footprints, SquarePen, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ReviewedFile, ReviewGroup } from '#shared/review.ts';
import { DiffStat } from '../code/diff.tsx';
import type { Hunk } from '../code/patch.ts';
import { act } from '../state/act.ts';
import { refresh } from '../state/query.ts';
import { IconButton } from '../ui/button.tsx';
import { IN_BROWSER } from '../ui/screen.ts';
import { Checkbox } from '../ui/toggle.tsx';
import { openInEditor, revert, seenAs } from './actions.ts';
import styles from './diff.module.css';
import { type FileItem, keyOf } from './diff-items.ts';
import { DiffRows } from './diff-rows.tsx';
import { FileName } from './file-name.tsx';
import { oncePerClick } from './once.ts';
import { fold, openStep } from './place.ts';
import { DOUBTS, OPAQUE } from './words.ts';

const revertOnce = oncePerClick(revert);

interface FileHeadProps {
  group: ReviewGroup;
  file: ReviewedFile;
  open: boolean;
  onFold(open: boolean): void;
}

export function FileHead({ group, file, open, onFold }: FileHeadProps): ReactNode {
  const { path } = file;
  const Chevron = open ? ChevronDown : ChevronRight;
  const mark = async (viewed: boolean): Promise<void> => {
    onFold(!viewed);
    await act('changes.view', { sessionId: group.sessionId, file: seenAs(file), viewed });
    await refresh('changes');
    fold(keyOf(group, path));
  };
  return (
    <div className={styles.file}>
      <button type="button" className={styles.fold} aria-expanded={open} onClick={() => onFold(!open)}>
        <Chevron size={14} />
        <FileName {...file} />
      </button>
      <DiffStat {...file} />
      <span className={styles.tools}>
        {file.change !== 'deleted' && !IN_BROWSER && (
          <IconButton
            icon={SquarePen}
            size="small"
            label={`Open ${path} in the editor`}
            onPress={() => openInEditor(group.holderId, path)}
          />
        )}
        {group.state !== 'past' && (
          <IconButton icon={Undo2} size="small" label={`Revert ${path}`} onPress={() => revertOnce(group, file)} />
        )}
      </span>
      <Checkbox aria-label={`Viewed ${path}`} isSelected={file.viewed} onChange={mark}>
        <span className={styles.word}>Viewed</span>
      </Checkbox>
    </div>
  );
}

/** Where the change begins in the new file. */
function lineOf({ lines }: Hunk): number {
  const first = lines.findIndex(({ kind }) => kind !== 'context');
  return lines.find(({ after }, at) => at >= first && after)?.after ?? lines[first - 1]?.after ?? 1;
}

function HunkHead({ reviewId, item }: { reviewId: string; item: Extract<FileItem, { kind: 'hunk' }> }): ReactNode {
  const { group, file, hunk, number } = item;
  const line = lineOf(hunk);
  return (
    <div className={styles.hunk}>
      <code className="truncate">{hunk.header}</code>
      <IconButton
        icon={Footprints}
        size="small"
        label="Show the step that wrote this"
        onPress={() => openStep(reviewId, group, file.path, hunk)}
      />
      {file.change === 'modified' && !IN_BROWSER && (
        <IconButton
          icon={SquarePen}
          size="small"
          label={`Open line ${line} in the editor`}
          onPress={() => openInEditor(group.holderId, file.path, line)}
        />
      )}
      {file.change === 'modified' && group.state !== 'past' && (
        <IconButton icon={Undo2} size="small" label="Revert hunk" onPress={() => revertOnce(group, file, number)} />
      )}
    </div>
  );
}

function noteOn({ from, patch, opaque, doubt }: ReviewedFile): string {
  const unshown = opaque ? OPAQUE[opaque] : !from && 'An empty file.';
  const renamed = from && `Renamed from ${from}${patch || opaque ? '' : ', and not changed'}.`;
  return [renamed, !patch && unshown, doubt && DOUBTS[doubt]].filter(Boolean).join(' ');
}

export function FileItemView({ reviewId, item }: { reviewId: string; item: FileItem }): ReactNode {
  switch (item.kind) {
    case 'file':
      return <FileHead group={item.group} file={item.file} open={item.open} onFold={(open) => fold(item.key, open)} />;
    case 'note':
      return <p className={styles.note}>{noteOn(item.file)}</p>;
    case 'hunk':
      return <HunkHead reviewId={reviewId} item={item} />;
    case 'rows':
      return <DiffRows sessionId={item.group.sessionId} path={item.file.path} rows={item.rows} />;
  }
}
