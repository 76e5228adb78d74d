import { GitBranch, ListOrdered, Play, Plus } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { GridList } from 'react-aria-components';
import { hasUnlandedWork } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { blockersOf, isOver, longestChain, stageOf, type Task, type TaskStage } from '#shared/tasks.ts';
import { review } from '../review/banners.tsx';
import { act, attempt } from '../state/act.ts';
import { useSession } from '../state/sessions.ts';
import { openOverlay, openSession } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { EmptyState } from '../ui/states.tsx';
import { ADD_TASKS, actionsFor, useTasks } from './actions.ts';
import { accountOf, STAGE_WORDS, Stage } from './stage.tsx';
import { TaskRow } from './task-row.tsx';
import styles from './tasks.module.css';

const STAGES = Object.keys(STAGE_WORDS) as TaskStage[];

function Progress(props: { tasks: Task[]; filter?: TaskStage; onFilter(stage?: TaskStage): void }): ReactNode {
  const { tasks, filter, onFilter } = props;
  const counts = STAGES.map((stage) => ({ stage, count: tasks.filter((task) => stageOf(task) === stage).length }));
  const shown = counts.filter(({ stage, count }) => count > 0 || stage === filter);
  return (
    <>
      <div className={styles.bar} aria-hidden>
        {shown.map(({ stage, count }) => (
          <span key={stage} data-stage={stage} style={{ flexGrow: count }} />
        ))}
      </div>
      <fieldset className={styles.filters} aria-label="Show only">
        {shown.map(({ stage, count }) => (
          <Button
            key={stage}
            size="small"
            variant="ghost"
            aria-pressed={stage === filter}
            onPress={() => onFilter(stage === filter ? undefined : stage)}
          >
            <Stage stage={stage} /> <b>{count}</b>
          </Button>
        ))}
      </fieldset>
    </>
  );
}

function Controls({ root, tasks }: { root: Session; tasks: Task[] }): ReactNode {
  const { id, worktree, elsewhere } = root;
  const couldStart = (one: Task): boolean =>
    one.task.state === 'waiting'
      ? blockersOf(one, tasks).length === 0
      : one.task.state === 'stuck' && one.status.kind === 'stopped';
  const halted = !tasks.some(({ status }) => isActive(status)) && tasks.some(couldStart);
  return (
    <div className={styles.controls}>
      <h2>
        {tasks.filter(({ task }) => task.state === 'landed').length} of {plural(tasks.length, 'task')} landed
      </h2>
      {hasUnlandedWork(root) && (
        <Button size="small" variant="ghost" icon={GitBranch} className={styles.branch} onPress={() => review(id)}>
          <span className="truncate">Review {worktree?.branch}</span>
        </Button>
      )}
      {halted && !elsewhere && (
        <Button size="small" variant="primary" icon={Play} onPress={() => act('tasks.resume', { sessionId: id })}>
          Go on
        </Button>
      )}
      <Button size="small" icon={Plus} isDisabled={elsewhere} onPress={() => openOverlay(ADD_TASKS, id)}>
        Add tasks…
      </Button>
    </div>
  );
}

export function TasksPage({ treeId }: { treeId: string }): ReactNode {
  const root = useSession(treeId);
  const tasks = useTasks(treeId);
  const [filter, setFilter] = useState<TaskStage>();
  const [focusedId, setFocusedId] = useState<string>();
  const chain = longestChain(tasks);
  const focused = tasks.find(({ id }) => id === focusedId);

  function onKeyDown(event: KeyboardEvent): void {
    const onRow = event.target instanceof HTMLElement && event.target.role === 'row';
    if (!focused || !onRow || event.ctrlKey || event.metaKey) return;
    const by = event.altKey && ({ ArrowUp: -1, ArrowDown: 1 } as const)[event.key];
    const action =
      !event.repeat && actionsFor(focused).find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
    if (by) void act('tasks.move', { sessionId: focused.id, by });
    else if (action) void attempt(action.run);
    // A letter would otherwise move the focus to a title that starts with it, and the next would act on that task.
    else if (!/^\p{L}$/u.test(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  function relationOf(task: Task): 'before' | 'after' | undefined {
    if (focused?.task.after.includes(task.id)) return 'before';
    return focused && task.task.after.includes(focused.id) ? 'after' : undefined;
  }

  if (!root) return null;
  return (
    <div className={styles.page}>
      <Controls root={root} tasks={tasks} />
      <Progress tasks={tasks} filter={filter} onFilter={setFilter} />
      {chain.length > 1 && (
        <p className={styles.chain}>
          <b>Longest chain, {chain.length} to go:</b> {chain.map(({ title }) => title).join(' → ')}
        </p>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only hears the rows inside it. */}
      <div
        className={styles.scroller}
        onKeyDownCapture={onKeyDown}
        onFocus={({ target }) => setFocusedId(target.closest<HTMLElement>('[role="row"]')?.dataset.key)}
      >
        <GridList
          aria-label="Tasks"
          onAction={(id) => openSession(String(id))}
          renderEmptyState={() => <EmptyState icon={ListOrdered} title={filter ? 'No such tasks' : 'No tasks yet'} />}
        >
          {tasks
            .filter((task) => !filter || stageOf(task) === filter)
            .map((task) => (
              <TaskRow
                key={task.id}
                task={task}
                account={accountOf(task, tasks)}
                blocks={
                  isOver(task)
                    ? 0
                    : tasks.filter((one) => one.task.state === 'waiting' && one.task.after.includes(task.id)).length
                }
                onChain={chain.length > 1 && chain.includes(task)}
                relation={relationOf(task)}
              />
            ))}
        </GridList>
      </div>
    </div>
  );
}
