// Says what Coppice cannot know, cap or enforce, wherever an external agent is at work.
import { Cable, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { listOf } from '#shared/landing.ts';
import type { SessionProps } from '../feature.ts';
import { subtreeOf } from '../state/session-index.ts';
import { useSessions } from '../state/sessions.ts';
import { Badge } from '../ui/badge.tsx';
import styles from './external.module.css';

export function AgentBadge({ session, place }: SessionProps & { place: 'tree' | 'header' }): ReactNode {
  const { external, agent } = session;
  if (!external) return null;
  const Icon = external.remoteFolder ? Server : Cable;
  const label = `External agent: ${agent}`;
  return place === 'header' ? (
    <Badge icon={Icon} title={label}>
      {agent}
    </Badge>
  ) : (
    <span role="img" aria-label={label} title={label} className={styles.mark}>
      <Icon size={13} />
    </span>
  );
}

function ownCaveat({ session: { agent, external, usage } }: SessionProps): string {
  const where = external?.remoteFolder ? ` on another machine, so its changes stay in ${external.remoteFolder}` : '';
  const cost =
    usage.usd > 0
      ? 'Its cost is what it reports afterwards, so it can overrun a budget.'
      : 'It has reported no cost, so Coppice can neither count nor cap what it spends.';
  return `${agent} is an external agent${where}. ${cost} Your permissions cover only what it chooses to ask.`;
}

export function Caveat({ session }: SessionProps): ReactNode {
  const beneath = useSessions(
    useShallow((index) => [
      ...new Set(subtreeOf(index, session.id).flatMap(({ agent, external }) => (external ? agent : []))),
    ]),
  );
  if (beneath.length === 0) return null;
  return (
    <p role="note" className={styles.caveat}>
      <Cable size={13} />
      {session.external
        ? ownCaveat({ session })
        : `This tree holds external agents (${listOf(beneath)}). Their cost counts only if they report it, so the budget cannot cap it. Your permissions cover only what they choose to ask.`}
    </p>
  );
}
