import { z } from 'zod';
import { MAX_PROMPT_CHARS, MAX_TASKS, PROMPT_TOO_LONG } from '../limits.ts';
import { method } from './method.ts';

const words = z.string().trim().min(1, 'is empty');
const prompt = words.refine(({ length }) => length <= MAX_PROMPT_CHARS, PROMPT_TOO_LONG);

export const taskDraftSchema = z.object({
  id: words,
  description: words.describe('A short title.'),
  prompt: prompt.describe('The whole task.'),
  agent: words.nullish(),
  after: z.array(z.string()).nullish().describe('Ids of the tasks that must land first.'),
});
export type TaskDraft = z.infer<typeof taskDraftSchema>;

const session = z.object({ sessionId: z.string() });

export const taskMethods = {
  /** Adds to the queue of the root `sessionId`. `after` can also name its tasks by their session ids. */
  'tasks.add': method(() =>
    session.extend({
      tasks: z.array(taskDraftSchema).min(1).max(MAX_TASKS, `At most ${MAX_TASKS} tasks can be added at once.`),
    }),
  ).returns(),
  'tasks.prompt': method(() => session).returns<string>(),
  /** For a task that waits or is stuck. A stuck one reads its new prompt when it is retried. */
  'tasks.edit': method(() => session.extend({ title: words.max(200), prompt, after: z.array(z.string()) })).returns(),
  /** Swaps the task's place with its neighbour's. */
  'tasks.move': method(() => session.extend({ by: z.literal([-1, 1]) })).returns(),
  'tasks.retry': method(() => session).returns(),
  /** What waits for the task goes on without it. Its worktree stays. */
  'tasks.skip': method(() => session).returns(),
  /** Goes on with the root's queue after a Stop: retries the tasks that were stopped, and starts those that can start. */
  'tasks.resume': method(() => session).returns(),
  /** The open issues of the project's GitHub repository, each as a task. */
  'tasks.issues': method(() => z.object({ project: z.string() })).returns<TaskDraft[]>(),
};
