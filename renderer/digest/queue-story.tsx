import type { ReactNode } from 'react';
import { hasUnlandedWork } from '#shared/landing.ts';
import { isAtWork } from '#shared/status.ts';
import { stageOf, tasksAmong } from '#shared/tasks.ts';
import { review } from '../review/banners.tsx';
import { Ticks } from '../review/ticks.tsx';
import { useSubtree } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { openTasks } from '../tasks/actions.ts';
import { accountOf, Stage } from '../tasks/stage.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import styles from './digest.module.css';

/** How far a tree's queue got, what is stuck and why, and which work has not reached the person's files. */
export function QueueStory({ treeId, since }: { treeId: string; since: number }): ReactNode {
  const tree = useSubtree(treeId);
  const tasks = tasksAmong(tree);
  const landed = tasks.filter(({ task }) => task.state === 'landed');
  const fresh = landed.filter(({ task }) => task.at > since).length;
  const waiting = tasks.filter((task) => stageOf(task) === 'waiting').length;
  const unlanded = tree.filter((one) => hasUnlandedWork(one) && !isAtWork(one.status) && one.task?.state !== 'landing');
  const [root] = tree;
  if (tasks.length + unlanded.length === 0) return null;
  return (
    <ul aria-label="What has landed">
      {tasks.length > 0 && (
        <li className={styles.row}>
          <span className={styles.aside}>
            <b>
              {landed.length} of {plural(tasks.length, 'task')} landed
            </b>
            {fresh < landed.length && `, ${fresh} of them in this time`}
            {waiting > 0 && `, and ${waiting} not started`}.
          </span>
          <Button size="small" onPress={() => openTasks(treeId)}>
            Tasks
          </Button>
        </li>
      )}
      {tasks
        .filter((task) => stageOf(task) === 'stuck')
        .map((task) => (
          <li key={task.id}>
            <button type="button" className={styles.row} title={task.task.why} onClick={() => openSession(task.id)}>
              <Stage stage="stuck" />
              <span className="truncate">{task.title}</span>
              <span className={styles.aside}>
                <Ticks text={accountOf(task, tasks)} />
              </span>
            </button>
          </li>
        ))}
      {unlanded.length > 0 && (
        <li className={styles.row}>
          <span className={styles.aside}>
            <b>Not in your files yet:</b>{' '}
            {unlanded.map((one) => (one === root ? `the branch ${one.worktree?.branch}` : one.title)).join(', ')}
          </span>
          <Button size="small" onPress={() => review(treeId)}>
            Review
          </Button>
        </li>
      )}
    </ul>
  );
}
