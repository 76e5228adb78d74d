import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RewindFile } from '#shared/landing.ts';
import { Diff, DiffStat } from '../code/diff.tsx';
import { IconButton } from '../ui/button.tsx';
import { Checkbox } from '../ui/toggle.tsx';
import styles from './dialogs.module.css';
import { FileName } from './file-name.tsx';
import { DOUBTS, OPAQUE } from './words.ts';

export interface Choice {
  chosen: RewindFile[];
  choose(file: RewindFile, chosen: boolean): void;
}

/** A file that may hold somebody else's work is left out until the person ticks it, at the version that they saw. */
export function useChoice(files: readonly RewindFile[] = []): Choice {
  const [ticks, setTicks] = useState(new Map<string, boolean>());
  const keyOf = ({ path, version }: RewindFile): string => `${path} ${version}`;
  return {
    chosen: files.filter((file) => ticks.get(keyOf(file)) ?? !file.doubt),
    choose: (file, chosen) => setTicks(new Map(ticks).set(keyOf(file), chosen)),
  };
}

function Row({ file, choice }: { file: RewindFile; choice: Choice }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <div className={styles.file}>
        <Checkbox
          aria-label={file.path}
          isSelected={choice.chosen.includes(file)}
          onChange={(chosen) => choice.choose(file, chosen)}
        >
          <FileName {...file} />
        </Checkbox>
        <DiffStat {...file} />
        <IconButton
          icon={open ? ChevronDown : ChevronRight}
          size="small"
          label={`Diff of ${file.path}`}
          aria-expanded={open}
          onPress={() => setOpen(!open)}
        />
      </div>
      {file.doubt && <p className={styles.doubt}>{DOUBTS[file.doubt]}</p>}
      {open && (file.opaque ? <p className={styles.doubt}>{OPAQUE[file.opaque]}</p> : <Diff diff={file} />)}
    </li>
  );
}

export function FileChoice({ files, choice }: { files: readonly RewindFile[]; choice: Choice }): ReactNode {
  const list = (some: RewindFile[]): ReactNode =>
    some.length > 0 && (
      <ul className={styles.files}>
        {some.map((file) => (
          <Row key={file.path} file={file} choice={choice} />
        ))}
      </ul>
    );
  const doubted = files.filter(({ doubt }) => doubt);
  return (
    <>
      {list(files.filter(({ doubt }) => !doubt))}
      {doubted.length > 0 && <h3>These may hold somebody else’s work. Tick those to include.</h3>}
      {list(doubted)}
    </>
  );
}
