// Says what Coppice cannot know, cap or enforce, wherever an external agent is at work.
import { Cable, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { tokensOf } from '#shared/usage.ts';
import type { SessionProps } from '../feature.ts';
import { subtreeOf } from '../state/session-index.ts';
import { useSessions } from '../state/sessions.ts';
import { Badge } from '../ui/badge.tsx';
import styles from './external.module.css';

const OWN_SANDBOX = 'Only its own sandbox confines it, if it has one.';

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

function costOf({ external, usage }: Session): string {
  if (external?.nested) return '';
  if (external?.plan) return `${external.plan} pays for it, so only a token budget caps it, between turns.`;
  if (external?.reportedUsage) return 'It gets a share of the budget, which it cannot pass.';
  if (usage.usd > 0 || tokensOf(usage) > 0)
    return 'It tells what it spent after each turn, so it can overrun a budget.';
  return usage.unpriced ? 'It has reported no cost, so Coppice can neither count nor cap what it spends.' : '';
}

function ownCaveat(session: Session): string {
  const { agent, external } = session;
  const changes =
    session.cwd !== session.project || session.isolation
      ? 'and its changes are copied here'
      : `so its changes stay in ${external?.remoteFolder}`;
  const where = external?.remoteFolder ? ` on ${external.worker ?? 'another machine'}, ${changes}` : '';
  const what = external?.nested ? `This is a subagent that ${agent} runs itself` : `${agent} is an external agent`;
  return [`${what}${where}.`, costOf(session), external?.limits, OWN_SANDBOX].filter(Boolean).join(' ');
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
        ? ownCaveat(session)
        : `This tree holds external agents (${listOf(beneath)}). Unless it is a Coppice, each can overrun a budget by a turn, your rules cover only what it asks, and only its own sandbox confines it, if it has one.`}
    </p>
  );
}
