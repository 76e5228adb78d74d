// The jobs of the real agents, each through the built `coppice run`.
import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  AGENT_NAMES,
  type AgentName,
  expectedWork,
  JOB,
  type JobName,
  outcomeOf,
  recordingOf,
} from '#testing/agent-job.ts';
import { initRepository } from '#testing/repository.ts';
import { makeScratch, put } from '#testing/scratch.ts';
import { confirm } from '../trial.ts';
import { AGENTS } from './agents.ts';
import { tidyRecording } from './recording.ts';
import { type Finished, runCoppice } from './run-coppice.ts';
import { type Step, startApis } from './scripted-apis.ts';
import { TEAM_ANSWER, TEAM_CHECK, TEAM_FILES, TEAM_PROMPT, TEAM_TASKS, teamScripts } from './team.ts';

function scriptsOf(name: AgentName, job: JobName, path: string): Record<string, Step[]> {
  if (job === 'outage') return { [JOB.prompt]: [{ error: JOB.outage }] };
  const { plan, edit, shell, delegate } = AGENTS[name];
  const steps = [
    ...plan(JOB.step),
    ...edit(path, JOB.from, JOB.to),
    shell(JOB.command),
    shell(JOB.forbidden),
    ...delegate(JOB.errand),
  ];
  return { [JOB.prompt]: [...steps, { text: JOB.answer }], [JOB.errand]: [{ text: JOB.finding }] };
}

async function runAlone(name: AgentName, job: JobName, record: boolean): Promise<Finished> {
  const scratch = makeScratch();
  const [file, log] = [scratch.path(JOB.file), join(scratch.root, 'tap.jsonl')];
  const apis = await startApis(scriptsOf(name, job, file));
  try {
    initRepository(scratch, { [JOB.file]: JOB.before });
    const agent = AGENTS[name].setUp(scratch.user, apis.origin);
    // The agents' Node runs TypeScript as it is.
    if (record) agent.args.unshift(resolve('scripts/real/tap.ts'), log, file, agent.command);
    scratch.configure({ ...JOB.settings, externalAgents: { [name]: agent } });
    const finished = await runCoppice(['--agent', name, '--auto', JOB.prompt], scratch.project, scratch.env);
    if (record) put(recordingOf(name, job), tidyRecording(readFileSync(log, 'utf8'), scratch));
    confirm(`${name}, ${job}: the file that a rule protects is still there`, scratch.has(JOB.file));
    return finished;
  } finally {
    apis.close();
    scratch.remove();
  }
}

async function runTeam(lead: AgentName): Promise<void> {
  const scratch = makeScratch();
  const apis = await startApis(teamScripts(lead));
  try {
    initRepository(scratch, TEAM_FILES);
    const agents = AGENT_NAMES.map((name) => [name, AGENTS[name].setUp(scratch.user, apis.origin)]);
    scratch.configure({ checks: [TEAM_CHECK], externalAgents: Object.fromEntries(agents) });
    // Gemini CLI takes the lent tools only in a folder that it trusts.
    put(join(scratch.user, '.gemini/trustedFolders.json'), JSON.stringify({ [scratch.project]: 'TRUST_FOLDER' }));
    const args = ['--agent', lead, '--auto', TEAM_PROMPT];
    const { failure, events } = await runCoppice(args, scratch.project, scratch.env);
    if (failure) console.error(failure);
    const { answer, subagents } = outcomeOf(events);
    const warnings = events.filter((event) => event.type === 'notice' && event.level !== 'info');
    for (const event of warnings) console.error(JSON.stringify(event));
    const seeds = events.flatMap((event) => (event.type === 'created' && event.seed.parentId ? event.seed : []));
    confirm(
      `${lead}, team: with no provider, it starts two Codex children in worktrees`,
      seeds.length === 2 && seeds.every(({ agent, isolation }) => agent === 'codex' && isolation === 'worktree'),
    );
    confirm(
      `${lead}, team: they work at once, and each reports`,
      TEAM_TASKS.every(({ report }) => subagents.some((child) => child.answer === report)),
    );
    confirm(
      `${lead}, team: the work of both lands, and it answers`,
      !failure && answer === TEAM_ANSWER && TEAM_TASKS.every(({ file, to }) => scratch.read(file) === `${to}\n`),
    );
    confirm(`${lead}, team: nothing warns`, warnings.length === 0);
  } finally {
    apis.close();
    scratch.remove();
  }
}

export async function runAgentJobs(record: boolean): Promise<void> {
  for (const name of AGENT_NAMES) {
    const work = await runAlone(name, 'work', record);
    if (work.failure) console.error(work.failure);
    deepStrictEqual(outcomeOf(work.events), expectedWork(name));
    confirm(`${name}, work: its output, diff, refusal, plan, tokens and subagents are shown`, !work.failure);
    const outage = await runAlone(name, 'outage', record);
    confirm(`${name}, outage: the run fails`, outage.failure && outcomeOf(outage.events).status === 'failed');
    await runTeam(name);
  }
}
