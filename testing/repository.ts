import { put } from './scratch.ts';
import { type Answer, call, delegate, type Script } from './scripted-model.ts';

interface Project {
  path(name: string): string;
  git(...args: string[]): string;
}

/** Makes the scratch project a repository whose one commit holds these files. */
export function initRepository(project: Project, files: Record<string, string | Uint8Array>) {
  project.git('init', '--quiet');
  for (const [name, content] of Object.entries(files)) put(project.path(name), content);
  project.git('add', '--all', '--force');
  project.git('commit', '--quiet', '--allow-empty', '--message=Start');
}

/** `line 1` to `line 30`, but for the lines given by number. */
export const numbered = (changed: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, at) => `${changed[at + 1] ?? `line ${at + 1}`}\n`).join('');

export const write = (path: string, content: string) => call(['write_file', { path, content }]);
export const edit = (path: string, from: string, to: string) =>
  call(['edit_file', { path, old_text: from, new_text: to }]);
export const shell = (command: string) => call(['shell', { command }]);
export const isolate = (...names: string[]) =>
  call(...names.map((name) => delegate(name, 'general', { isolation: 'worktree' })));
export const waitAgents = () => call(['wait_agents', {}]);
export const landChanges = () => call(['land_changes', {}]);

/** Each agent's answers in order. A function is asked when its turn comes, and may hold the answer back. */
export const inTurns =
  (turns: Record<string, (Answer | { later: Script })[]>): Script =>
  (asked) => {
    const turn = turns[asked.who]?.[asked.step];
    return turn && 'later' in turn ? turn.later(asked) : turn;
  };

/** An answer that comes once `until` has resolved. */
export const after = (until: () => Promise<unknown>, answer?: Answer) => ({ later: () => until().then(() => answer) });

/** One task for each key, after those that it lists. */
export const queueTasks = (graph: Record<string, string[]>) =>
  call([
    'queue_tasks',
    {
      tasks: Object.entries(graph).map(([id, after]) => ({
        id,
        after,
        description: `Task ${id}`,
        prompt: `@${id} Go.`,
      })),
    },
  ]);
