import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { GridListItem } from 'react-aria-components';
import { stageOf, type Task } from '#shared/tasks.ts';
import { Ticks } from '../review/ticks.tsx';
import { act, attempt } from '../state/act.ts';
import { useRollup } from '../state/sessions.ts';
import { IconButton } from '../ui/button.tsx';
import { formatSpend, hasSpent } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { actionsFor } from './actions.ts';
import { Stage } from './stage.tsx';
import styles from './tasks.module.css';

interface Props {
  task: Task;
  account: string;
  /** How many tasks wait for this one. */
  blocks: number;
  onChain: boolean;
  /** What it is to the task that has the focus. */
  relation?: 'before' | 'after';
}

export function TaskRow({ task, account, blocks, onChain, relation }: Props): ReactNode {
  const spent = useRollup(task.id);
  const move = (by: -1 | 1): unknown => act('tasks.move', { sessionId: task.id, by });
  return (
    <GridListItem
      id={task.id}
      textValue={task.title}
      className={styles.row}
      data-chain={onChain || undefined}
      data-relation={relation}
    >
      <Stage stage={stageOf(task)} />
      <span className={styles.title} title={task.title}>
        {task.title}
      </span>
      <span className={styles.account} title={account} data-waits={task.status.kind === 'needs-you' || undefined}>
        <Ticks text={account} />
      </span>
      <span className={styles.figure}>{blocks > 0 && `blocks ${blocks}`}</span>
      <span className={styles.figure}>{hasSpent(spent) && formatSpend(spent, { brief: true })}</span>
      <Menu trigger={<IconButton icon={Ellipsis} size="small" label={`Actions for ${task.title}`} />}>
        {actionsFor(task).map(({ label, key, run }) => (
          <MenuItem key={key} shortcut={key} onAction={() => attempt(run)}>
            {label}
          </MenuItem>
        ))}
        <MenuItem shortcut="Alt+ArrowUp" onAction={() => move(-1)}>
          Move up
        </MenuItem>
        <MenuItem shortcut="Alt+ArrowDown" onAction={() => move(1)}>
          Move down
        </MenuItem>
      </Menu>
    </GridListItem>
  );
}
