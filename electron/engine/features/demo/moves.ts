import { childTitled, type History, reportOf } from './history.ts';

export type ScriptedCall = [name: string, args: object];

/** One reply of the scripted model. */
export interface Move {
  text: string;
  calls?: ScriptedCall[];
}

/** A subagent of the story. The script knows a session by its prompt. */
export interface Role {
  agent: string;
  title: string;
  prompt: string;
  play(history: History): Move;
}

export function start({ agent, title, prompt }: Role, isolation?: 'worktree'): ScriptedCall {
  return ['subagent', { agent, description: title, prompt, isolation }];
}

/** Waits, if any of these has been started and has not ended. */
export function awaiting(history: History, roles: Role[]): Move | undefined {
  const open = roles.some(({ title }) => childTitled(history, title) && !reportOf(history, title));
  return open ? { text: '', calls: [['wait_agents', {}]] } : undefined;
}

/** What a child said, or why there is nothing. */
export function wordsOf(history: History, { title }: Role): string {
  const report = reportOf(history, title);
  if (report?.state === 'final') return report.body;
  return `“${title}” ${report ? `${report.state}. ${report.notes.join(' ')}` : 'did not start.'}`;
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}
