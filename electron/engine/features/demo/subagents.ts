// The story's subagents. Each answer is built from the results of real calls.
import { type History, matchesIn, resultOf } from './history.ts';
import { awaiting, bullets, type Move, type Role, start, wordsOf } from './moves.ts';
import { JOBS, type Job, TEST_COMMAND } from './sample.ts';

export const mapper: Role = {
  agent: 'explorer',
  title: 'Map the modules',
  prompt: 'List what each module under src/ exports, with path:line.',
  play: (history) => {
    const found = resultOf(history, 'search_code');
    if (found === undefined)
      return {
        text: 'Looking for the exports.',
        calls: [['search_code', { pattern: '^export function', path: 'src' }]],
      };
    const exports = matchesIn(found);
    if (resultOf(history, 'read_file') === undefined && exports.length > 0) {
      return { text: '', calls: [...new Set(exports.map(({ path }) => path))].map((path) => ['read_file', { path }]) };
    }
    const lines = exports.map(
      ({ path, line, text }) => `\`${text.replace(/^export function | \{$/g, '')}\` at ${path}:${line}`,
    );
    return { text: `The till exports ${exports.length} functions:\n\n${bullets(lines)}` };
  },
};

const lister: Role = {
  agent: 'explorer',
  title: 'List the test cases',
  prompt: 'List the test cases under test/, with path:line.',
  play: (history) => {
    const found = resultOf(history, 'search_code');
    if (found === undefined) return { text: '', calls: [['search_code', { pattern: "^test\\('", path: 'test' }]] };
    return { text: bullets(matchesIn(found).map(({ path, line, text }) => `${text.split("'")[1]} (${path}:${line})`)) };
  },
};

/** Not the project's check word for word, which would need no approval. */
const REPORTING_TESTS = 'node --test-reporter=tap --test';

function testVerdict(output: string): string {
  const [passed, failed] = ['pass', 'fail'].map((word) => new RegExp(`^\\S+ ${word} (\\d+)`, 'm').exec(output)?.[1]);
  return passed
    ? `\`${TEST_COMMAND}\` gave ${passed} passed, ${failed} failed.`
    : `The tests did not run: ${output.split('\n', 1)[0]}`;
}

export const tester: Role = {
  agent: 'general',
  title: 'Run the tests',
  prompt: 'Run the test suite, and say what it covers.',
  play: (history) => {
    const output = resultOf(history, 'shell');
    if (output === undefined) {
      return {
        text: 'An explorer can list the cases while I run them.',
        calls: [start(lister), ['shell', { command: REPORTING_TESTS }]],
      };
    }
    return awaiting(history, [lister]) ?? { text: `${testVerdict(output)} The cases:\n\n${wordsOf(history, lister)}` };
  },
};

export const planner: Role = {
  agent: 'planner',
  title: 'Plan the open jobs',
  prompt: 'Find the TODO comments under src/, and plan how to do them.',
  play: (history) => {
    const found = resultOf(history, 'search_code');
    if (found === undefined)
      return {
        text: '',
        calls: [
          ['search_code', { pattern: 'TODO', path: 'src' }],
          ['read_file', { path: 'src/cart.js' }],
        ],
      };
    const todos = matchesIn(found);
    const steps = todos.map(
      ({ path, line, text }) => `In ${path}:${line}, ${text.replace(/^.*TODO: /, '')} Add a test.`,
    );
    const numbered = [...steps, `Run \`${TEST_COMMAND}\` on the combined result.`].map(
      (step, at) => `${at + 1}. ${step}`,
    );
    return {
      text: `Summary: Do the ${todos.length} open jobs side by side, each with a test.\n\n${numbered.join('\n')}\n\nRisks: A discount can take an order below the free-shipping line.`,
    };
  },
};

function work(job: Job, history: History): Move {
  const { what, ...polish } = job.polish;
  const edits = history.calls.filter(({ name }) => name === 'edit_file');
  if (resultOf(history, 'read_file') === undefined)
    return { text: '', calls: [['read_file', { path: job.edit.path }]] };
  if (edits.length === 0)
    return {
      text: 'Making the change, with a test for it.',
      calls: [
        ['edit_file', job.edit],
        ['write_file', job.test],
      ],
    };
  if (history.news.length > 0 && edits.length === 1) {
    return {
      text: 'I am scripted, so I cannot act on your words. I do know one improvement.',
      calls: [['edit_file', polish]],
    };
  }
  if (history.news.length > 0) return { text: 'I am scripted, and my script has no more changes.' };
  if (edits.length > 1) return { text: `After your review I ${what}. ${edits[1]?.result}` };
  return { text: bullets([edits[0]?.result ?? '', resultOf(history, 'write_file') ?? '']) };
}

export const workers: Role[] = JOBS.map((job) => ({
  agent: 'general',
  title: job.title,
  prompt: `Do the TODO in ${job.edit.path}, and add a test in ${job.test.path}.`,
  play: (history) => work(job, history),
}));

export const ROLES = [mapper, lister, tester, planner, ...workers];
