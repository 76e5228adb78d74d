import { listOf } from './landing.ts';
import type { Session } from './session.ts';
import { isAtWork } from './status.ts';

/** What makes a child session a task. */
export interface TaskFact {
  /** The sessions that must land, or be skipped, before it starts. */
  after: string[];
  /** Of the tasks that could start, the lowest goes first. */
  rank: number;
  /** `landing` has answered and waits its turn to land. `review` waits for the person to land it. */
  state: 'waiting' | 'started' | 'landing' | 'review' | 'landed' | 'stuck' | 'skipped';
  /** When it came to that state. */
  at: number;
  /** Why it is stuck or left for review, or that it landed nothing. */
  why?: string;
  /** Some change of its has landed. */
  changed?: boolean;
  /** How many of its landings have failed since it was last started by hand. */
  failures?: number;
}

export type Task = Session & { task: TaskFact };

export function isTask(session: Session): session is Task {
  return session.task !== undefined;
}

export function tasksAmong(sessions: readonly Session[]): Task[] {
  return sessions.filter(isTask).sort((a, b) => a.task.rank - b.task.rank);
}

export function isOver({ task }: Task): boolean {
  return task.state === 'landed' || task.state === 'skipped';
}

/** The tasks that hold this one back. One that has been deleted holds nobody. */
export function blockersOf({ task }: Task, tasks: readonly Task[]): Task[] {
  return tasks.filter((other) => task.after.includes(other.id) && !isOver(other));
}

export type TaskStage = 'waiting' | 'working' | 'checking' | 'review' | 'landed' | 'stuck' | 'skipped';

/** Where a task is, as people are told. Whatever it was, one that has been given a message is working. */
export function stageOf({ task, status, checks }: Task): TaskStage {
  if (isAtWork(status)) return checks?.state === 'running' ? 'checking' : 'working';
  if (task.state === 'started') return 'working';
  return task.state === 'landing' ? 'checking' : task.state;
}

/** The longest run of tasks that are still to land and wait for each other, from first to last. */
export function longestChain(tasks: readonly Task[]): Task[] {
  const chains = new Map<Task, Task[]>();
  const longest = (ends: readonly Task[]): Task[] =>
    ends.map(chainTo).reduce((best, chain) => (chain.length > best.length ? chain : best), []);
  function chainTo(last: Task): Task[] {
    const chain = chains.get(last) ?? [...longest(blockersOf(last, tasks)), last];
    chains.set(last, chain);
    return chain;
  }
  return longest(tasks.filter((task) => !isOver(task)));
}

export function describeWait(task: Task, tasks: readonly Task[]): string {
  const titles = blockersOf(task, tasks).map(({ title }) => title);
  return titles.length > 0 ? `Waits for ${listOf(titles, 3)}` : 'Waits for its turn';
}
