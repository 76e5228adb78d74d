import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { isOver, stageOf, type Task, tasksAmong } from '#shared/tasks.ts';
import { review } from '../review/banners.tsx';
import { call } from '../state/bridge.ts';
import { useSubtree } from '../state/sessions.ts';
import { closeSecondPane, openOverlay, openPage, openSession } from '../state/view.ts';
import { confirm } from '../ui/confirm.tsx';

export const ADD_TASKS = 'add-tasks';
export const EDIT_TASK = 'edit-task';

export function useTasks(treeId: string): Task[] {
  return tasksAmong(useSubtree(treeId));
}

export function openTasks(treeId: string): void {
  closeSecondPane();
  openSession(treeId);
  openPage('tasks');
}

async function remove({ id: sessionId, title, worktree }: Session): Promise<void> {
  const hasFiles = worktree?.state === 'open';
  const body = `“${title}” is deleted${hasFiles ? ' with all that it has changed' : ''}, and the tasks that wait for it go on without it.`;
  if (!(await confirm({ title: 'Remove this task?', body, action: 'Remove', danger: true }))) return;
  await call('tasks.skip', { sessionId });
  if (hasFiles) await call('worktrees.discard', { sessionId });
  await call('sessions.delete', { sessionId });
}

export interface TaskAction {
  label: string;
  /** As the hints write it. */
  key: string;
  run(): unknown;
}

/** What can be done to the task as it is now, the likeliest first. */
export function actionsFor(task: Task): TaskAction[] {
  const [sessionId, stage] = [task.id, stageOf(task)];
  const all: (TaskAction | false)[] = [
    stage === 'review' && { label: 'Review', key: 'V', run: () => review(sessionId) },
    (stage === 'stuck' || stage === 'skipped') && {
      label: 'Retry',
      key: 'R',
      run: () => call('tasks.retry', { sessionId }),
    },
    (stage === 'stuck' || stage === 'waiting') && {
      label: 'Edit…',
      key: 'E',
      run: () => openOverlay(EDIT_TASK, sessionId),
    },
    !isOver(task) && { label: 'Skip', key: 'S', run: () => call('tasks.skip', { sessionId }) },
    stage !== 'landed' && !isActive(task.status) && { label: 'Remove…', key: 'Delete', run: () => remove(task) },
  ];
  return all.filter((action) => action !== false);
}
