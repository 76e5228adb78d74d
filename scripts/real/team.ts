// The job in which a real agent leads, starts two Codex children in worktrees and lands both.
import type { AgentName } from '#testing/agent-job.ts';
import { barrier } from '#testing/scripted-model.ts';
import { AGENTS } from './agents.ts';
import type { Reply, Step } from './scripted-apis.ts';

export const TEAM_PROMPT = 'Have Codex raise the rate limit and the timeout, and land both.';
export const TEAM_ANSWER = 'Both changes have landed, and the checks pass.';
export const TEAM_TASKS = [
  {
    description: 'Raise the rate limit',
    file: 'limit.ts',
    from: 'export const limit = 10;',
    to: 'export const limit = 100;',
  },
  {
    description: 'Raise the timeout',
    file: 'timeout.ts',
    from: 'export const seconds = 5;',
    to: 'export const seconds = 30;',
  },
].map((task) => ({ ...task, prompt: `In ${task.file}, write: ${task.to}`, report: `I have changed ${task.file}.` }));
export const TEAM_FILES = Object.fromEntries(TEAM_TASKS.map(({ file, from }) => [file, `${from}\n`]));
export const TEAM_CHECK = 'grep -q export limit.ts timeout.ts';

/** Neither child gets its first step until both have asked, so they must work at once. */
export function teamScripts(lead: AgentName): Record<string, Step[]> {
  const lent = (tool: string, ...inputs: object[]): Reply => ({
    uses: inputs.map((input) => AGENTS[lead].borrow(tool, input)),
  });
  const meet = barrier(TEAM_TASKS.length);
  const orders = TEAM_TASKS.map(({ description, prompt }) => ({
    agent: 'codex',
    description,
    prompt,
    isolation: 'worktree',
  }));
  let landing = false;
  const gather = (request: string): Reply => {
    if (landing) return { text: TEAM_ANSWER };
    landing = TEAM_TASKS.every(({ report }) => request.includes(report));
    return lent(landing ? 'land_changes' : 'wait_agents', {});
  };
  const children = TEAM_TASKS.map(({ prompt, file, from, to, report }): [string, Step[]] => [
    prompt,
    [
      () => meet().then(() => ({ uses: [{ name: 'exec_command', input: { cmd: `cat ${file}` } }] })),
      ...AGENTS.codex.edit(file, from, to),
      { text: report },
    ],
  ]);
  return {
    [TEAM_PROMPT]: [{ text: 'Each change gets a Codex of its own.', ...lent('subagent', ...orders) }, gather],
    ...Object.fromEntries(children),
  };
}
