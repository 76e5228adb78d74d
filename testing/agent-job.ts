// The jobs that `npm run test:real` gives to real agents, and whose recordings `npm test` replays.
import { join } from 'node:path';
import type { SessionEvent } from '#shared/events.ts';
import { RECORDINGS } from './real-job.ts';
import { numbered } from './repository.ts';

export const AGENT_NAMES = ['claude', 'codex', 'gemini'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** In `work`, the agent plans, edits a file, runs a command, is refused one and delegates. In `outage`, its provider is down. */
export type JobName = 'work' | 'outage';

export const JOB = {
  prompt: 'Plant a birch and count the wood.',
  step: 'Plant it',
  file: 'wood.txt',
  before: numbered(),
  from: 'line 17',
  to: 'a birch',
  command: 'wc -l wood.txt | tee count.txt',
  printed: '30 wood.txt',
  forbidden: 'rm wood.txt',
  errand: 'Look for oaks.',
  finding: 'There are no oaks.',
  answer: 'The birch is planted.',
  outage: 'The model is down.',
  settings: { titles: false, permissions: { mode: 'auto', rules: [{ action: 'deny', command: 'rm' }] } },
};

/** What the scripted APIs charge for each request. `input` includes `cached`. */
export const TOKENS = { input: 3000, cached: 2000, output: 40 };

/** Stands for the project's folder in a recording. */
export const PROJECT = '/project';

/** One line of a recording: a message to the agent or from it, or what the job's file holds from then on. */
export type Moment =
  | { hears: { id?: string | number; method?: string; result?: unknown } }
  | { says: { id?: string | number; method?: string } }
  | { writes: string };

export const recordingOf = (agent: AgentName, job: JobName): string => join(RECORDINGS, `${agent}.${job}.jsonl`);

export interface Outcome {
  status: string | undefined;
  answer: string | undefined;
  /** Some command's result holds what the job's command prints. */
  printed: boolean;
  denied: number;
  /** The state of the plan's one step, each time that it changed. */
  ticks: string[];
  tokens: typeof TOKENS;
  /** Each diff's path, first line and changed lines. */
  diffs: string[][];
  subagents: { status: string | undefined; answer: string | undefined }[];
}

function endOf(events: SessionEvent[], id: string | undefined): Pick<Outcome, 'status' | 'answer'> {
  const own = events.filter(({ sessionId }) => sessionId === id);
  return {
    status: own.flatMap((event) => (event.type === 'status' ? event.status.kind : [])).at(-1),
    answer: own.flatMap((event) => (event.type === 'reply' && event.reply.text.trim()) || []).at(-1),
  };
}

/** What a tree's events show of a job. The lead's come first. */
export function outcomeOf(events: SessionEvent[]): Outcome {
  const [lead, ...children] = new Set(events.map(({ sessionId }) => sessionId));
  const own = events.filter(({ sessionId }) => sessionId === lead);
  const results = own.flatMap((event) => (event.type === 'result' ? event.result : []));
  const sum = (key: keyof typeof TOKENS): number =>
    own.reduce((total, event) => total + (event.type === 'usage' ? event.usage[key] : 0), 0);
  return {
    ...endOf(events, lead),
    printed: results.some(({ outcome, output }) => outcome === 'ok' && output.includes(JOB.printed)),
    denied: results.filter(({ outcome }) => outcome === 'denied').length,
    ticks: own.flatMap((event) => (event.type === 'plan' && event.plan?.progress) || []),
    tokens: { input: sum('input'), cached: sum('cached'), output: sum('output') },
    diffs: results
      .flatMap(({ detail }) => (detail?.kind === 'diffs' ? detail.diffs : []))
      .map(({ path, patch }) => [path, ...(patch.match(/^@@ -\d+|^[-+].*/gm) ?? [])]),
    subagents: children.map((id) => endOf(events, id)),
  };
}

/** How many requests each agent counts in the `work` job. Claude Code's include its subagent's, and one on the side. */
const COUNTED: Record<AgentName, number> = { claude: 10, codex: 8, gemini: 4 };

export function expectedWork(agent: AgentName): Outcome {
  const times = COUNTED[agent];
  return {
    status: 'done',
    answer: JOB.answer,
    printed: true,
    denied: 1,
    ticks: agent === 'gemini' ? [] : ['pending', 'completed'],
    tokens: { input: times * TOKENS.input, cached: times * TOKENS.cached, output: times * TOKENS.output },
    diffs: [[JOB.file, '@@ -14', `-${JOB.from}`, `+${JOB.to}`]],
    subagents: agent === 'gemini' ? [] : [{ status: 'done', answer: JOB.finding }],
  };
}
