import type { ReactNode } from 'react';
import { describeWait, stageOf, type Task, type TaskStage } from '#shared/tasks.ts';
import { STATUS_WORDS, statusDetail } from '../ui/status-words.ts';
import styles from './tasks.module.css';

/** In the order of a task's life. */
export const STAGE_WORDS: Record<TaskStage, string> = {
  landed: 'Landed',
  review: 'To review',
  checking: 'Checking',
  working: 'Working',
  stuck: 'Stuck',
  waiting: 'Waiting',
  skipped: 'Skipped',
};

export function Stage({ stage }: { stage: TaskStage }): ReactNode {
  return (
    <span className={styles.stage} data-stage={stage}>
      {STAGE_WORDS[stage]}
    </span>
  );
}

/** One line on what the task waits for, does, or is stuck on. */
export function accountOf(task: Task, tasks: readonly Task[]): string {
  const { status } = task;
  const stage = stageOf(task);
  if (stage === 'waiting') return describeWait(task, tasks);
  if (stage === 'checking' && status.kind === 'waiting') return 'Being checked with the rest, and landed';
  if (stage === 'working' || stage === 'checking') return statusDetail(status) || STATUS_WORDS[status.kind];
  return task.task.why?.split('\n')[0] ?? '';
}
