import { z } from 'zod';
import { isActive } from '#shared/status.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { childOf } from '../../sessions/family.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';

export function stopAgentTool({ store, sessions }: { store: Store; sessions: Sessions }): Tool {
  return defineTool({
    name: 'stop_agent',
    description:
      'Stop one of your subagents, with its own subagents and commands. You get a report of its partial work.',
    kind: 'other',
    input: z.object({ sessionID: z.string() }),
    aliases: { sessionID: ['id', 'task_id', 'agent_id'] },
    label: () => 'Stopping a subagent',
    run: async ({ sessionID }, { run }) => {
      const { id, status } = childOf(store, run.session, sessionID);
      await sessions.stop(id, { subtree: true, cause: 'Stopped by its parent.' });
      const output = isActive(status) ? `Stopped ${id}.` : `${id} had already ended.`;
      return { outcome: 'ok', output, detail: { kind: 'child', sessionId: id } };
    },
  });
}
