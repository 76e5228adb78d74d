import { FoldVertical } from 'lucide-react';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { WindowFeature } from '../feature.ts';
import { call } from '../state/bridge.ts';

/** An external agent keeps its own history, so it is given its own command. */
async function compact({ id: sessionId, project, agent, external }: Session, focus = ''): Promise<void> {
  if (!external) return call('models.compact', { sessionId, focus });
  const { commands } = await call('external.offer', { project, agent });
  if (!commands.some(({ name }) => name === 'compact')) throw new Fault(`${agent} has no /compact.`);
  await call('sessions.send', { sessionId, text: `/compact ${focus}`.trim() });
}

export const feature: WindowFeature = {
  commands: [
    {
      id: 'session.compact',
      title: 'Compact the conversation',
      icon: FoldVertical,
      when: ({ session }) => session !== undefined && !session.external?.nested,
      run: ({ session }) => session && compact(session),
    },
  ],
  slashCommands: [
    {
      name: 'compact',
      description: 'Summarise the conversation so far, to free the model’s context',
      argumentHint: '[what to keep]',
      run: compact,
    },
  ],
};
