import { z } from 'zod';
import type { CallResult } from '#shared/calls.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { quoteWords } from '../../base/engine-voice.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { type Call, defineTool, type Tool } from '../../calls/tool.ts';
import { COMMAND_WAIT_MS, childOf, onlyCommandsSince } from '../../sessions/family.ts';
import { reportText } from '../../sessions/message-text.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';

const LOOK_AGAIN_MS = 1000;

const input = z.object({
  sessionIDs: z.array(z.string()).nullish().describe('Default: all of your subagents.'),
  any: z.boolean().nullish().describe('Return as soon as one of them has ended.'),
});

interface Deps {
  store: Store;
  sessions: Sessions;
}

/** By default, the children that still have something to tell. */
function unheard({ store }: Deps, { run }: Call): Session[] {
  const { id } = run.session;
  const reported = new Set(store.inbox.list(id).map((message) => message.from === 'child' && message.report.sessionId));
  return store
    .children(id)
    .filter((child) => isActive(child.status) || child.task?.state === 'waiting' || reported.has(child.id));
}

async function waitFor(
  { store, sessions }: Deps,
  { run }: Call,
  ids: string[],
  any: boolean,
  seconds: number,
): Promise<void> {
  const began = Date.now();
  const isOver = (): boolean => {
    if (Date.now() - began >= seconds * 1000) return true;
    const started = ids.flatMap((id) => store.find(id) ?? []).filter(({ task }) => task?.state !== 'waiting');
    const active = started.filter(({ status }) => isActive(status));
    if (active.length === 0 || (any && active.length < started.length) || store.inbox.holdsInstruction(run.session.id))
      return true;
    if (active.some(({ status }) => status.kind !== 'waiting')) return false;
    const since = onlyCommandsSince(active.flatMap(({ id }) => store.subtree(id)));
    return since !== undefined && Date.now() - Math.max(since, began) >= COMMAND_WAIT_MS;
  };
  if (isOver()) return;
  await run.standBy({ kind: 'waiting', on: 'children' }, async () => {
    const mail = sessions.runOf(run.session.id)?.mail;
    const clock = setInterval(() => mail?.emit(), LOOK_AGAIN_MS);
    try {
      while (mail && !run.signal.aborted && !isOver()) await mail.next(run.signal);
    } finally {
      clearInterval(clock);
    }
  });
}

/** Takes the reports out of the inbox, so that they are not delivered a second time. */
function collect({ store, sessions }: Deps, { run }: Call, ids: string[]): CallResult {
  const waiting = store.inbox.list(run.session.id).filter((message) => message.from === 'child');
  const taken = ids.flatMap((id) => waiting.filter(({ report }) => report.sessionId === id));
  for (const { id } of taken) store.inbox.remove(run.session.id, id);

  const reports = taken.map(({ report }) => report);
  const rest = ids
    .flatMap((id) => store.find(id) ?? [])
    .flatMap(({ id, title, status, task }) => {
      if (task && !isActive(status)) return [`${id} (${title}) is a task: ${task.state}.`];
      if (!isActive(status)) {
        return reports.some(({ sessionId }) => sessionId === id)
          ? []
          : [`${id} (${title}) is ${status.kind}, and has nothing new to report.`];
      }
      const commands = store.subtree(id).flatMap((session) => sessions.backgroundWork(session));
      return [
        `${id} (${title}) is still running${commands.length > 0 ? `, with ${commands.join('; ')}` : ''}. Its report will reach you by itself.`,
      ];
    });
  return {
    outcome: 'ok',
    output: [...reports.map(reportText), ...rest.map(quoteWords)].join('\n\n'),
    detail: { kind: 'reports', reports },
  };
}

export function waitAgentsTool(deps: Deps): Tool {
  return defineTool({
    name: 'wait_agents',
    description: `Wait until your subagents have ended, and get their reports in the order they were started. Use it only when your next step needs them: otherwise end your turn, and reports will wake you. A message from the user ends the wait, and background commands alone hold it for at most ${COMMAND_WAIT_MS / 1000} seconds.`,
    kind: 'other',
    // The bound is for external agents, which give up on a call that takes long.
    input: input.extend({ seconds: z.number().positive().nullish() }),
    parameters: jsonSchemaOf(input),
    aliases: { sessionIDs: ['sessionID', 'ids', 'task_id', 'task_ids', 'agent_ids'] },
    label: () => 'Waiting for subagents',
    run: async ({ sessionIDs, any, seconds }, call) => {
      const named = [...new Set(sessionIDs)].map((id) => childOf(deps.store, call.run.session, id));
      const ids = (named.length > 0 ? named.sort((a, b) => a.order - b.order) : unheard(deps, call)).map(
        ({ id }) => id,
      );
      if (ids.length === 0) return 'No subagent is running, and you have had every report.';
      await waitFor(deps, call, ids, any ?? false, seconds ?? Infinity);
      return () => collect(deps, call, ids);
    },
  });
}
