import { ListOrdered } from 'lucide-react';
import type { ReactNode } from 'react';
import { isTask, stageOf } from '#shared/tasks.ts';
import type { SessionProps, WindowFeature } from '../feature.ts';
import { Ticks } from '../review/ticks.tsx';
import { attempt } from '../state/act.ts';
import { subtreeOf } from '../state/session-index.ts';
import { useSessions } from '../state/sessions.ts';
import { openOverlay, openPage, useView } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { overlay } from '../ui/overlay.tsx';
import { ADD_TASKS, actionsFor, EDIT_TASK, openTasks, useTasks } from './actions.ts';
import { AddOverlay } from './add-dialog.tsx';
import { EditOverlay } from './edit-dialog.tsx';
import { accountOf, STAGE_WORDS, Stage } from './stage.tsx';

function TasksButton({ session: { treeId } }: SessionProps): ReactNode {
  const any = useSessions((index) => subtreeOf(index, treeId).some(isTask));
  const open = useView(({ page }) => page === 'tasks');
  return (
    (any || open) && (
      <Button
        variant="ghost"
        size="small"
        icon={ListOrdered}
        aria-pressed={open}
        onPress={() => (open ? openPage('session') : openTasks(treeId))}
      >
        Tasks
      </Button>
    )
  );
}

/** The status alone would show a tick for these, or nothing. */
const AT_REST = ['waiting', 'review', 'stuck', 'skipped'];

function TaskBadge({ session, place }: SessionProps & { place: 'tree' | 'header' }): ReactNode {
  const stage = isTask(session) && stageOf(session);
  return (
    stage && place === 'tree' && AT_REST.includes(stage) && session.status.kind !== 'stopped' && <Stage stage={stage} />
  );
}

function TaskBanner({ session }: SessionProps): ReactNode {
  const tasks = useTasks(session.treeId);
  if (!isTask(session) || !AT_REST.includes(stageOf(session))) return null;
  const stage = stageOf(session);
  const actions = actionsFor(session)
    .slice(0, 3)
    .map(({ key, label, run }) => (
      <Button key={key} size="small" onPress={() => attempt(run)}>
        {label}
      </Button>
    ));
  return (
    <Banner icon={ListOrdered} tone={stage === 'stuck' ? 'danger' : 'neutral'} actions={actions}>
      <b>{STAGE_WORDS[stage]}.</b> <Ticks text={accountOf(session, tasks)} />
    </Banner>
  );
}

function QueueButton(): ReactNode {
  return (
    <Button variant="ghost" size="small" icon={ListOrdered} onPress={() => openOverlay(ADD_TASKS)}>
      Queue tasks…
    </Button>
  );
}

export const feature: WindowFeature = {
  headerActions: [{ id: 'tasks', component: TasksButton }],
  badges: [{ id: 'task', order: 200, component: TaskBadge }],
  sessionBanners: [{ id: 'task', component: ({ session }) => session.task && <TaskBanner session={session} /> }],
  newSessionControls: [{ id: 'tasks', component: QueueButton }],
  overlays: [overlay(ADD_TASKS, AddOverlay), overlay(EDIT_TASK, EditOverlay)],
  commands: [
    {
      id: 'queue-tasks',
      title: 'Queue tasks in a new session…',
      icon: ListOrdered,
      when: ({ project }) => project !== undefined,
      run: () => openOverlay(ADD_TASKS),
    },
    {
      id: 'show-tasks',
      title: 'Show this tree’s tasks',
      icon: ListOrdered,
      when: ({ session }) => session !== undefined,
      run: ({ session }) => session && openTasks(session.treeId),
    },
  ],
};
