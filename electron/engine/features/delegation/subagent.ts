import { z } from 'zod';
import type { CallResult } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { MAX_PROMPT_CHARS, PROMPT_TOO_LONG } from '#shared/limits.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { type Call, defineTool, refuseIfWrappingUp, type Tool } from '../../calls/tool.ts';
import { childOf } from '../../sessions/family.ts';
import type { RootDeps } from '../../sessions/roots.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import { childSeed } from './child-seed.ts';

const words = z.string().trim().min(1, 'is empty');

const input = z.object({
  agent: words.describe('One of the agents that the system prompt lists.'),
  description: words.describe('A title of three to six words, shown to the user.'),
  prompt: words
    .refine(({ length }) => length <= MAX_PROMPT_CHARS, PROMPT_TOO_LONG)
    .describe('The whole task. The subagent sees nothing else of this conversation.'),
  sessionID: z
    .string()
    .nullish()
    .describe('Send the prompt as a follow-up to this subagent of yours, instead of starting one.'),
  model: z.string().nullish().describe('Only if the user asked for another model.'),
  isolation: z
    .enum(['worktree'])
    .nullish()
    .describe('Work in a git worktree of its own, to be merged with land_changes.'),
});

/** Checks and takes the caps in one synchronous step, so that parallel calls cannot pass them together. */
function takeCaps(store: Store, { run, replyId }: Call): void {
  const { perTurn, perTree, depth } = run.settings.subagents;
  const { treeId, depth: level } = run.session;
  const count = run.spawned?.replyId === replyId ? run.spawned.count : 0;
  const spawned = store.get(treeId).spawned ?? 0;
  if (level >= depth)
    throw new Fault(`Not started: subagents nest at most ${depth} deep (subagents.depth). Do this work yourself.`);
  if (count >= perTurn) {
    throw new Fault(
      `Not started: one reply can start at most ${perTurn} subagents (subagents.perTurn). Start this one in your next reply.`,
    );
  }
  if (spawned >= perTree) {
    throw new Fault(
      `Not started: this tree has used its ${perTree} subagents (subagents.perTree). Do this work yourself.`,
    );
  }
  store.set(treeId, { key: 'spawned', value: spawned + 1 });
  run.spawned = { replyId, count: count + 1 };
}

function handOver(sessions: Sessions, { run }: Call, sessionId: string, prompt: string, output: string): CallResult {
  run.signal.throwIfAborted();
  refuseIfWrappingUp(run);
  sessions.post(sessionId, { from: 'parent', text: prompt });
  return { outcome: 'ok', output, detail: { kind: 'child', sessionId } };
}

export function subagentTool(deps: RootDeps & { sessions: Sessions }): Tool {
  const { store, agents, sessions } = deps;
  return defineTool({
    name: 'subagent',
    description:
      'Start a subagent in the background, and get its session id at once. All subagent calls in one reply run at the same time. Its report reaches you by itself when it ends.',
    kind: 'delegate',
    input: input.extend({
      run_in_background: z.boolean().refine(Boolean, 'cannot be false. Start it, then call wait_agents.').nullish(),
    }),
    parameters: jsonSchemaOf(input),
    aliases: {
      agent: ['subagent_type', 'agent_type', 'agent_name'],
      description: ['title'],
      prompt: ['task', 'message'],
      sessionID: ['task_id', 'resume', 'agent_id'],
      run_in_background: ['background'],
    },
    label: ({ description, sessionID }) => `${sessionID ? 'Following up' : 'Starting'}: ${description}`,
    access: async ({ agent, sessionID }, { run }) => {
      const name = sessionID
        ? childOf(store, run.session, sessionID).agent
        : (await agents.find(run.session.project, agent)).name;
      return [{ kind: 'agent', name }];
    },
    run: async ({ agent: name, description, prompt, sessionID, model, isolation }, call) => {
      if (sessionID)
        return () => handOver(sessions, call, sessionID, prompt, `Sent to ${sessionID}. It will report again.`);
      const seed = await childSeed(deps, call.run.session, { agent: name, description, model, isolation });
      return () => {
        takeCaps(store, call);
        const { id } = store.create(seed);
        return handOver(
          sessions,
          call,
          id,
          prompt,
          `Started ${seed.agent} subagent ${id}. Its report will reach you by itself.`,
        );
      };
    },
  });
}
