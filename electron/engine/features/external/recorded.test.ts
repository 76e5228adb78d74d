// Replays what Claude Code, Codex and Gemini CLI sent in `npm run test:real -- agents --record`.
import { expect, test } from 'vitest';
import {
  AGENT_NAMES,
  type AgentName,
  expectedWork,
  JOB,
  type JobName,
  outcomeOf,
  recordingOf,
} from '#testing/agent-job.ts';
import { replayedAgent } from '#testing/external-agents.ts';
import { startRig } from '#testing/rig.ts';

async function replay(agent: AgentName, job: JobName) {
  const rig = await startRig();
  const settings = replayedAgent(rig.root, recordingOf(agent, job), { GEMINI_API_KEY: 'dummy-key' });
  rig.put(JOB.file, JOB.before);
  rig.configure({ ...JOB.settings, externalAgents: { [agent]: settings } });
  await rig.restart();
  const id = await rig.run(JOB.prompt, { agent });
  const events = await Promise.all(
    [rig.session(id), ...rig.children(id)].map((one) => rig.call('transcript.events', { sessionId: one.id })),
  );
  return { lead: rig.session(id), events: events.flat() };
}

test.each(AGENT_NAMES)('%s shows its output, diff, refusal, plan, tokens, price and subagents', async (agent) => {
  const { lead, events } = await replay(agent, 'work');
  expect(lead.status).toEqual({ kind: 'done' });
  expect(outcomeOf(events)).toEqual(expectedWork(agent));
  expect(lead.usage.usd).toBeGreaterThan(0);
});

test.each(AGENT_NAMES)('%s fails when its provider is down, with the cause', async (agent) => {
  const { lead } = await replay(agent, 'outage');
  // Codex puts words of its own in place of the provider's.
  const cause = agent === 'codex' ? 'high demand' : JOB.outage;
  expect(lead.status).toEqual({ kind: 'failed', cause: expect.stringContaining(cause) });
});

test('a Gemini that leaves the lent tools alone says why', async () => {
  const { events } = await replay('gemini', 'work');
  const notices = events.flatMap((event) => (event.type === 'notice' ? event.text : []));
  expect(notices).toContainEqual(expect.stringMatching(/cannot start Coppice's subagents.*folders that it trusts/));
});
