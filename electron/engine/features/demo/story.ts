import { choreRoles, QUEUE_CHORES } from './chores.ts';
import { childTitled, type History, matchesIn, reportOf, resultOf } from './history.ts';
import { awaiting, bullets, type Move, type Role, start, wordsOf } from './moves.ts';
import { mapper, planner, ROLES, tester, workers } from './subagents.ts';

export const OPENING = 'Get to know this project, run its tests, then plan and do the open jobs.';

const HOW_TO_LAND =
  'Work in a worktree reaches your files only when it lands. Open either subagent and its **Changes** panel, comment on a line and send the comment. Then tell me to land them, or press **Land all** and tell me to go on.';

export interface Setting {
  /** The sample is a git repository, so work can be done in worktrees. */
  git: boolean;
  /** A person is there to review the work and land it. */
  attended: boolean;
}

function baseline(history: History): string {
  return wordsOf(history, tester).replace(/ The cases:.*/s, '');
}

function survey(history: History): Move | undefined {
  const todos = resultOf(history, 'search_code');
  if (todos === undefined) {
    return {
      text: 'This is a **scripted** model, but the engine, the tools and their results are real. First, a look around.',
      calls: [
        ['directory_tree', {}],
        ['search_code', { pattern: 'TODO', path: 'src' }],
      ],
    };
  }
  if (resultOf(history, 'subagent') === undefined) {
    const text = `There are ${matchesIn(todos).length} open jobs. Three subagents can prepare the ground at the same time.`;
    return { text, calls: [mapper, tester, planner].map((role) => start(role)) };
  }
  return awaiting(history, [mapper, tester, planner]);
}

function plan(history: History): Move | undefined {
  const verdict = resultOf(history, 'submit_plan');
  if (verdict?.includes('did not accept'))
    return { text: 'You sent the plan back, so nothing has been changed. My script ends here.' };
  if (verdict !== undefined) return undefined;
  const words = wordsOf(history, planner);
  const field = (name: string): string[] =>
    [...words.matchAll(new RegExp(`^${name} (.*)`, 'gm'))].map((match) => match[1] ?? '');
  const [summary] = field('Summary:');
  if (!summary) return { text: `There is no plan to follow. ${words}` };
  return {
    text: `${wordsOf(history, mapper)}\n\n${baseline(history)}`,
    calls: [['submit_plan', { summary, steps: field('\\d+\\.'), risks: field('Risks:') }]],
  };
}

function build(history: History, { git }: Setting): Move | undefined {
  if (workers.some(({ title }) => childTitled(history, title))) return awaiting(history, workers);
  if (history.calls.at(-1)?.name === 'subagent')
    return { text: `The jobs could not be started. ${resultOf(history, 'subagent')}` };
  return {
    text: git ? 'Each job gets a subagent and a worktree of its own.' : 'Each job gets a subagent.',
    calls: workers.map((role) => start(role, git ? 'worktree' : undefined)),
  };
}

function outcomeOf(history: History, role: Role): string {
  const checks = reportOf(history, role.title)?.notes.find((note) => note.startsWith('Checks'));
  return checks ?? wordsOf(history, role).replace(/^- /gm, '').replaceAll('\n', ' ');
}

function finish(history: History, { git, attended }: Setting): Move {
  const byPerson = history.told.join('\n').match(/^.* \(s_\w+\): Landed .*/gm) ?? [];
  const allByPerson = workers.every(({ title }) => byPerson.some((line) => line.startsWith(title)));
  const landing = allByPerson ? byPerson.join('\n') : resultOf(history, 'land_changes');
  const asked = !allByPerson && history.news.some((text) => !text.startsWith('[Automatic') && /\bland\b/i.test(text));
  if (git && (asked || (!attended && landing === undefined))) return { text: '', calls: [['land_changes', {}]] };
  if (landing !== undefined) {
    const queued = history.told
      .join('\n')
      .match(/\d+ of \d+ tasks landed/g)
      ?.at(-1);
    if (resultOf(history, 'queue_tasks') === undefined)
      return { text: 'The documents can be a queue of tasks, which land by themselves.', calls: [QUEUE_CHORES] };
    if (!queued) return { text: 'They need nothing more from me. Follow them under **Tasks**, above.' };
    const verdicts = bullets(
      landing
        .replace(/ \(s_\w+\)/g, '')
        .split('\n')
        .filter(Boolean),
    );
    return { text: `Before the changes, ${baseline(history)} Landing them gave:\n\n${verdicts}\n\nThen ${queued}.` };
  }
  const results = bullets(workers.map((role) => `**${role.title}**: ${outcomeOf(history, role)}`));
  return {
    text:
      git && !history.told.some((text) => text.includes('Review comments')) ? `${results}\n\n${HOW_TO_LAND}` : results,
  };
}

/** The scripted model. It keeps nothing between requests, so the story goes on after a restart. */
export function nextMove(history: History, setting: Setting): Move {
  if (!history.mayCall) return { text: `I am scripted, and stopping here after ${history.calls.length} calls.` };
  const role = [...ROLES, ...choreRoles].find(({ prompt }) => history.told[0]?.includes(prompt));
  return role?.play(history) ?? survey(history) ?? plan(history) ?? build(history, setting) ?? finish(history, setting);
}
