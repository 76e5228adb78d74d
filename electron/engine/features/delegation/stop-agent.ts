import { z } from 'zod';
import { isActive } from '#shared/status.ts';
import { defineTool } from '../../calls/tool.ts';
import { childOf } from '../../sessions/family.ts';

export const stopAgent = defineTool({
  name: 'stop_agent',
  description: 'Stop one of your subagents, with its own subagents and commands. You get a report of its partial work.',
  kind: 'other',
  input: z.object({ sessionID: z.string() }),
  label: () => 'Stopping a subagent',
  run: async ({ sessionID }, { core, run }) => {
    const { id, status } = childOf(core.store, run.session, sessionID);
    await core.sessions.stop(id, { subtree: true, cause: 'Stopped by its parent.' });
    const output = isActive(status) ? `Stopped ${id}.` : `${id} had already ended.`;
    return { outcome: 'ok', output, detail: { kind: 'child', sessionId: id } };
  },
});
